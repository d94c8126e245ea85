#include "system/remembering_tree.h"

#include <climits>
#include <optional>

#include "support/memo.h"
#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {
namespace {

class RememberingTree final : public FileTree {
public:
    explicit RememberingTree(std::shared_ptr<const FileTree> base) : base_(std::move(base)) {}

    Result<FileStatus> status(const std::string& path) const override {
        return known_[path].status.get([&] {
            if (const auto plain = plainer_spelling(path)) return status(*plain);
            const Result<FileStatus> entry = link_status(path);
            return entry && entry->type == FileType::link ? base_->status(path) : entry;
        });
    }
    Result<FileStatus> link_status(const std::string& path) const override {
        return known_[path].link_status.get([&] { return base_->link_status(path); });
    }
    Result<std::string> real_path(const std::string& path) const override {
        return known_[path].real_path.get([&] {
            const auto plain = plainer_spelling(path);
            return plain ? real_path(*plain) : find_real_path(path);
        });
    }
    Result<std::vector<DirectoryEntry>> list(const std::string& directory) const override {
        return listings_.get(directory, [&] { return base_->list(directory); });
    }
    MountFlags mount_flags(const std::string& path) const override {
        return known_[path].mount.get([&] {
            const auto plain = plainer_spelling(path);
            return plain ? mount_flags(*plain) : base_->mount_flags(path);
        });
    }

    // These are seldom asked twice.
    Result<std::string> read_link(const std::string& path) const override { return base_->read_link(path); }
    Result<MappedFile> map(const std::string& path) const override { return base_->map(path); }
    Result<std::string> read_start(const std::string& path, size_t size) const override {
        return base_->read_start(path, size);
    }
    std::vector<Result<std::string>> read_starts(const std::string& directory, std::span<const std::string> names,
                                                 size_t size) const override {
        return base_->read_starts(directory, names, size);
    }
    bool has_capabilities(const std::string& path) const override { return base_->has_capabilities(path); }
    std::string working_directory() const override { return base_->working_directory(); }

    uint64_t edition_below(const std::string& directory) const override { return base_->edition_below(directory); }

private:
    /// Whoever asks one of these mostly asks another next.
    struct Known {
        Lazy<Result<FileStatus>> status;
        Lazy<MountFlags> mount;
        Lazy<Result<std::string>> real_path;
        Lazy<Result<FileStatus>> link_status;
    };

    /// By $ORIGIN/../.. and the like, one library of an environment is reached under hundreds of spellings.
    std::optional<std::string> plainer_spelling(const std::string& path) const {
        if (!is_absolute(path) || path.ends_with('/') || path.size() >= longest_path ||
            (!has_part(path, "/./") && !has_part(path, "/../")))
            return std::nullopt;
        const std::string_view name = base_name(path);
        const std::string_view directory = std::string_view(path).substr(0, path.size() - name.size());
        const auto& plain = without_dots_.get(directory, [&] { return drop_dots(std::string(directory)); });
        return plain ? std::optional(join_path(*plain, name)) : std::nullopt;
    }

    /// Nothing if the way is barred, or goes up from a link, which may lead anywhere.
    std::optional<std::string> drop_dots(const std::string& directory) const {
        if (!base_->is_directory(directory + ".")) return std::nullopt;
        std::string plain = "/";
        for (const std::string_view part : split_words(directory, "/")) {
            if (part == ".." && link_status(plain).or_empty().type != FileType::directory) return std::nullopt;
            if (part != ".") plain = part == ".." ? directory_of(plain) : join_path(plain, part);
        }
        return plain;
    }

    /// Most files lie in a directory that was asked about before, and are no links or lead to a neighbour.
    Result<std::string> find_real_path(const std::string& path) const {
        constexpr size_t longest = 500;  // Bounds the recursion.
        const std::string directory = directory_of(path);
        std::string name(base_name(path));
        const auto is_plain = [&] {
            if (name.empty() || name == "." || name == ".." || has_slash(name)) return false;
            const auto entry = link_status(join_path(directory, name));
            return entry && entry->type != FileType::link;
        };
        if (!is_absolute(path) || path.size() > longest) return base_->real_path(path);
        if (!is_plain()) {
            name = read_link(path).or_empty();
            if (!is_plain()) return base_->real_path(path);
        }
        const auto real = real_path(directory);
        return real ? join_path(*real, name) : base_->real_path(path);
    }

    std::shared_ptr<const FileTree> base_;
    ConcurrentMap<std::string, Known> known_;
    Memo<std::string, std::optional<std::string>> without_dots_;
    Memo<std::string, Result<std::vector<DirectoryEntry>>> listings_;
};

}  // namespace

std::shared_ptr<const FileTree> remembering(std::shared_ptr<const FileTree> base) {
    return std::make_shared<RememberingTree>(std::move(base));
}

}  // namespace libdoctor
