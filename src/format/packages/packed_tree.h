#pragma once

#include <map>
#include <set>

#include "format/packages/entries.h"
#include "system/file_tree.h"
#include "system/scratch.h"

namespace libdoctor {

/// The files of archives, without any being written under its name. It follows no symlinks: look at it through a
/// LayeredTree.
class PackedTree final : public FileTree {
public:
    static constexpr uint64_t most_bytes = uint64_t{64} << 30U;
    static constexpr long most_levels = 128;
    static constexpr uint64_t most_entries = 2'000'000;

    enum class Mode : uint8_t {
        files,
        layer,  ///< Obey a container image's whiteouts.
    };

    explicit PackedTree(const std::string& scratch_directory) : scratch_(scratch_directory) {}

    /// Adds an archive's entries below a directory. Throws Malformed, or Error where a limit is exceeded.
    void unpack(const Entries& entries, const std::string& top, Mode mode);
    /// Only for a regular file. Its hard links change with it.
    void replace_contents(const std::string& path, std::string_view bytes);
    /// With all below it.
    void remove(const std::string& path);

    /// The archives among its files that have been unpacked whole, each as "NAME!/".
    std::set<std::string> unpacked_archives;

    /// Every file and symlink, in order.
    std::vector<std::string> paths() const;

    Result<FileStatus> status(const std::string& path) const override { return link_status(path); }
    Result<FileStatus> link_status(const std::string& path) const override;
    Result<std::string> read_link(const std::string& path) const override;
    Result<std::string> real_path(const std::string& path) const override { return path; }
    Result<MappedFile> map(const std::string& path) const override;
    Result<std::string> read_start(const std::string& path, size_t size) const override;
    Result<std::vector<DirectoryEntry>> list(const std::string& directory) const override;
    MountFlags mount_flags(const std::string&) const override { return {}; }
    bool has_capabilities(const std::string&) const override { return false; }
    std::string working_directory() const override { return "/"; }

private:
    struct Node {
        FileStatus status;
        std::string link;
        unsigned archive = 0;  ///< A whiteout hides only what earlier layers brought.
    };

    /// Where a file's bytes lie in the scratch space.
    struct Contents {
        uint64_t offset = 0;
        uint64_t size = 0;
        uint64_t size_kept = 0;  ///< Less for bulk data, of which only the start can be read.
    };

    void add(const ArchiveEntry& entry, const std::string& top, Mode mode);
    std::string place_of(const std::string& top, std::string_view path);
    void store_contents(const ArchiveEntry& entry, uint64_t inode);
    void remove_below(const std::string& directory);
    void count_bytes(uint64_t more);
    Node new_node(FileType type, uint32_t mode);

    Scratch scratch_;
    std::map<std::string, Node, std::less<>> nodes_;
    std::vector<Contents> contents_{1};  ///< By inode number, so that hard links share them. 0 is the top.
    unsigned archive_ = 0;
    uint64_t packed_bytes_ = 0;
    uint64_t unpacked_bytes_ = 0;
};

}  // namespace libdoctor
