#include "system/remembering_tree.h"

#include "support/memo.h"
#include "support/paths.h"

namespace libdoctor {
namespace {

class RememberingTree final : public FileTree {
public:
    explicit RememberingTree(std::shared_ptr<const FileTree> base) : base_(std::move(base)) {}

    Result<FileStatus> status(const std::string& path) const override {
        return statuses_.get(path, [&] { return base_->status(path); });
    }
    Result<FileStatus> link_status(const std::string& path) const override {
        return link_statuses_.get(path, [&] { return base_->link_status(path); });
    }
    Result<std::string> real_path(const std::string& path) const override {
        return real_paths_.get(path, [&] { return find_real_path(path); });
    }
    Result<std::vector<DirectoryEntry>> list(const std::string& directory) const override {
        return listings_.get(directory, [&] { return base_->list(directory); });
    }
    MountFlags mount_flags(const std::string& path) const override {
        return mounts_.get(path, [&] { return base_->mount_flags(path); });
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
    Memo<std::string, Result<FileStatus>> statuses_;
    Memo<std::string, Result<FileStatus>> link_statuses_;
    Memo<std::string, Result<std::string>> real_paths_;
    Memo<std::string, Result<std::vector<DirectoryEntry>>> listings_;
    Memo<std::string, MountFlags> mounts_;
};

}  // namespace

std::shared_ptr<const FileTree> remembering(std::shared_ptr<const FileTree> base) {
    return std::make_shared<RememberingTree>(std::move(base));
}

}  // namespace libdoctor
