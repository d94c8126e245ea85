#pragma once

#include <compare>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "system/mapped_file.h"
#include "system/result.h"

namespace libdoctor {

enum class FileType : uint8_t { regular, directory, link, pipe, socket, device };

/// Linux's PATH_MAX. No loader opens a longer path.
constexpr size_t longest_path = 4096;

/// The type in a Unix mode, as archives store it.
constexpr FileType type_in_mode(uint32_t mode) {
    switch (mode & 0170000U) {
        case 0100000: return FileType::regular;
        case 0040000: return FileType::directory;
        case 0120000: return FileType::link;
        case 0010000: return FileType::pipe;
        case 0140000: return FileType::socket;
        default: return FileType::device;
    }
}

struct FileId {
    uint64_t device = 0;
    uint64_t inode = 0;
    auto operator<=>(const FileId&) const = default;

    struct Hash {
        size_t operator()(const FileId& id) const { return id.inode ^ (id.device << 20U); }
    };
};

struct FileStatus {
    FileType type = FileType::regular;
    FileId id;
    uint64_t size = 0;
    uint32_t mode = 0;  ///< Permission, set-id and sticky bits.
    uint32_t owner = 0;
    uint32_t group = 0;
    int64_t modified = 0;  ///< In seconds. 0 if that is not known.

    bool is_executable() const { return (mode & 0111U) != 0; }
    bool has_set_id_bit() const { return (mode & 06000U) != 0; }

    bool is_setuid() const { return (mode & 04000U) != 0; }
    /// Without the group's execute bit, the setgid bit means something else.
    bool is_setgid() const { return (mode & 02010U) == 02010U; }
    bool is_sticky() const { return (mode & 01000U) != 0; }
    bool is_writable_by_all() const { return (mode & 02U) != 0; }
};

struct DirectoryEntry {
    std::string name;
    FileType type = FileType::regular;
};

struct MountFlags {
    bool no_exec = false;
    bool no_setuid = false;
};

/// The files that a loader would see. All calls are safe from several threads.
class FileTree {
public:
    FileTree() = default;
    FileTree(const FileTree&) = delete;
    FileTree& operator=(const FileTree&) = delete;
    virtual ~FileTree() = default;

    virtual Result<FileStatus> status(const std::string& path) const = 0;
    /// As status, without following a final symlink.
    virtual Result<FileStatus> link_status(const std::string& path) const = 0;
    virtual Result<std::string> read_link(const std::string& path) const = 0;
    virtual Result<std::string> real_path(const std::string& path) const = 0;
    virtual Result<MappedFile> map(const std::string& path) const = 0;
    /// The first bytes of what the caller knows to be a regular file. For a glance at thousands, this is far cheaper
    /// than mapping them.
    virtual Result<std::string> read_start(const std::string& path, size_t size) const;
    /// The same for many entries of one directory, none of them a link. The way there is then walked only once.
    virtual std::vector<Result<std::string>> read_starts(const std::string& directory,
                                                         std::span<const std::string> names, size_t size) const;
    /// Sorted by name, so that no result depends on the file system's order.
    virtual Result<std::vector<DirectoryEntry>> list(const std::string& directory) const = 0;
    virtual MountFlags mount_flags(const std::string& path) const = 0;
    virtual bool has_capabilities(const std::string& path) const = 0;
    virtual std::string working_directory() const = 0;

    /// Equal for two trees only if they show the same below the directory. What is read there can be kept under it.
    virtual uint64_t edition_below(const std::string& /*directory*/) const { return edition_; }

    bool is_file(const std::string& path) const;
    bool is_directory(const std::string& path) const;
    bool is_same_file(const std::string& one, const std::string& other) const;

    /// Empty if the path is no readable regular file.
    std::string read_text(const std::string& path) const;

    /// From the top of the tree, with ".." and symlinks left as they are.
    std::string absolute(std::string_view path) const;

    /// Absolute and without "..", yet naming the same file. Symlinks are kept where that is possible.
    std::string tidy(std::string_view path) const;

    /// With every symlink resolved, or merely tidy if the path leads nowhere.
    std::string resolved(const std::string& path) const;

    /// The existing paths that match an absolute pattern with * and ? in any component.
    std::vector<std::string> glob(std::string_view pattern) const;

protected:
    void note_change() { edition_ = new_edition(); }

private:
    static uint64_t new_edition();

    uint64_t edition_ = new_edition();
};

}  // namespace libdoctor
