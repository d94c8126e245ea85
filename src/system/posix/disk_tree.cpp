#include "system/disk_tree.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <cstdlib>

#include "support/paths.h"
#include "system/host.h"
#include "system/posix/descriptor.h"
#include "system/resource_errors.h"

namespace libdoctor {
namespace {

using PathBuffer = std::array<char, PATH_MAX>;

FileStatus status_from(const struct stat& raw) {
    return {.type = type_in_mode(raw.st_mode),
            .id = {static_cast<uint64_t>(raw.st_dev), raw.st_ino},
            .size = static_cast<uint64_t>(raw.st_size),
            .mode = raw.st_mode & 07777U,
            .owner = raw.st_uid,
            .group = raw.st_gid,
            .modified = raw.st_mtime};
}

Result<std::string> read_start_at(int directory, const std::string& path, size_t size) {
    const Descriptor file(::openat(directory, path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY));
    std::string start(size, '\0');
    const ssize_t length = file ? ::read(file.number(), start.data(), size) : -1;
    if (length < 0) return failure_to_read(path, errno);
    start.resize(static_cast<size_t>(length));
    return start;
}

class DiskTree final : public FileTree {
public:
    DiskTree() {
        PathBuffer buffer;
        if (::getcwd(buffer.data(), buffer.size()) != nullptr) working_directory_ = buffer.data();
    }

    Result<FileStatus> status(const std::string& path) const override {
        struct stat raw{};
        if (::stat(path.c_str(), &raw) != 0) return failure_to_read(path, errno);
        return status_from(raw);
    }

    Result<FileStatus> link_status(const std::string& path) const override {
        struct stat raw{};
        if (::lstat(path.c_str(), &raw) != 0) return failure_to_read(path, errno);
        return status_from(raw);
    }

    Result<std::string> read_link(const std::string& path) const override {
        PathBuffer buffer;
        const ssize_t length = ::readlink(path.c_str(), buffer.data(), buffer.size());
        if (length < 0) return Failure{errno_from(errno)};
        return std::string(buffer.data(), static_cast<size_t>(length));
    }

    Result<std::string> real_path(const std::string& path) const override {
        PathBuffer buffer;
        if (::realpath(path.c_str(), buffer.data()) == nullptr) return Failure{errno_from(errno)};
        return std::string(buffer.data());
    }

    Result<MappedFile> map(const std::string& path) const override { return MappedFile::open(path); }

    Result<std::string> read_start(const std::string& path, size_t size) const override {
        return read_start_at(AT_FDCWD, path, size);
    }

    std::vector<Result<std::string>> read_starts(const std::string& directory, std::span<const std::string> names,
                                                 size_t size) const override {
        // A loader takes the whole path, and so one that is too long must fail here too.
        const bool is_deep = directory.size() + 1 + NAME_MAX >= PATH_MAX;
        const Descriptor folder(is_deep ? -1 : ::open(directory.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
        if (!folder) return FileTree::read_starts(directory, names, size);
        std::vector<Result<std::string>> starts;
        starts.reserve(names.size());
        for (const std::string& name : names) starts.push_back(read_start_at(folder.number(), name, size));
        return starts;
    }

    Result<std::vector<DirectoryEntry>> list(const std::string& directory) const override {
        const auto close = [](DIR* opened) { ::closedir(opened); };
        const std::unique_ptr<DIR, decltype(close)> stream(::opendir(directory.c_str()), close);
        if (!stream) return failure_to_read(directory, errno);
        std::vector<DirectoryEntry> entries;
        const auto next = [&] {
            errno = 0;
            return ::readdir(stream.get());
        };
        while (const dirent* entry = next()) {
            std::string name = entry->d_name;
            if (name == "." || name == "..") continue;
            const FileType type = entry->d_type == DT_UNKNOWN ? link_status(join_path(directory, name)).or_empty().type
                                                              : type_in_mode(DTTOIF(mode_t{entry->d_type}));
            entries.push_back({std::move(name), type});
        }
        if (errno != 0) return failure_to_read(directory, errno);
        std::ranges::sort(entries, {}, &DirectoryEntry::name);
        return entries;
    }

    MountFlags mount_flags(const std::string& path) const override { return mount_flags_of(path); }

    bool has_capabilities(const std::string& path) const override { return has_file_capabilities(path); }

    std::string working_directory() const override { return working_directory_; }

private:
    std::string working_directory_ = "/";
};

}  // namespace

std::shared_ptr<const FileTree> open_disk() { return std::make_shared<DiskTree>(); }

}  // namespace libdoctor
