#pragma once

#include <map>
#include <memory>
#include <set>

#include "support/memo.h"
#include "system/file_tree.h"

namespace libdoctor {

/// A tree put together from parts of others. It follows symlinks itself, so none can lead out of it.
/// It serves for a root, for a file "copied into" one, and for trying a fix without touching the disk.
class LayeredTree final : public FileTree {
public:
    /// Shows `top` of the base as "/". `top` must hold no symlink.
    LayeredTree(std::shared_ptr<const FileTree> base, std::string top, std::string working_directory);

    /// Shows the whole base, ready for changes.
    explicit LayeredTree(const std::shared_ptr<const FileTree>& base);

    /// Shows `source_path` of another tree at `path`, in place of whatever is there.
    void graft(const std::string& path, std::shared_ptr<const FileTree> source, const std::string& source_path);
    void add_link(const std::string& path, std::string text);
    /// Hides a file or link of the base.
    void remove(const std::string& path);
    /// A file that exists in memory only, with the mode and owner of `like`.
    void add_file(const std::string& path, MappedFile contents, FileStatus like);

    Result<FileStatus> status(const std::string& path) const override;
    Result<FileStatus> link_status(const std::string& path) const override;
    Result<std::string> read_link(const std::string& path) const override;
    Result<std::string> real_path(const std::string& path) const override;
    Result<MappedFile> map(const std::string& path) const override;
    Result<std::string> read_start(const std::string& path, size_t size) const override;
    std::vector<Result<std::string>> read_starts(const std::string& directory, std::span<const std::string> names,
                                                 size_t size) const override;
    Result<std::vector<DirectoryEntry>> list(const std::string& directory) const override;
    MountFlags mount_flags(const std::string& path) const override;
    bool has_capabilities(const std::string& path) const override;
    std::string working_directory() const override { return working_directory_; }

    uint64_t edition_below(const std::string& directory) const override;

private:
    struct Source {
        std::shared_ptr<const FileTree> tree;
        std::string path;
    };

    // These take "physical" paths: absolute, normalized, and with no symlink before the last component.
    Source source_of(const std::string& physical) const;
    Result<FileStatus> entry_status(const std::string& physical) const;
    Result<std::string> entry_link(const std::string& physical) const;

    struct Position {
        std::string physical = "/";
        int links_followed = 0;
    };

    Result<Position> walk_from(Position start, std::string_view path, bool follow_last) const;
    Result<std::string> walk(const std::string& path, bool follow_last) const;
    std::string make_room(const std::string& path);

    std::map<std::string, Source, std::less<>> grafts_;
    std::map<std::string, std::string> links_;
    std::set<std::string> removed_;
    std::map<std::string, std::pair<MappedFile, FileStatus>> files_;
    std::map<std::string, std::set<std::string>> added_names_;  ///< By directory, which the base may lack.
    std::string working_directory_;
    Memo<std::string, Result<Position>> directories_;  ///< Used only while nothing is added, as in a plain root.
};

}  // namespace libdoctor
