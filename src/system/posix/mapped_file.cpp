#include "system/mapped_file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <cerrno>
#include <vector>

#include "system/posix/descriptor.h"
#include "system/resource_errors.h"
#include "system/sigbus_guard.h"

namespace libdoctor {

Result<MappedFile> MappedFile::open(const std::string& path) {
    // O_NONBLOCK: the file may have become a FIFO since the caller looked.
    const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY));
    struct stat status{};
    if (!file || ::fstat(file.number(), &status) != 0) return failure_to_read(path, errno);
    if (!S_ISREG(status.st_mode)) return Failure{S_ISDIR(status.st_mode) ? Errno::is_directory : Errno::no_device};

    return of(file.number(), 0, static_cast<uint64_t>(status.st_size), path);
}

Result<MappedFile> MappedFile::of(int descriptor, uint64_t offset, uint64_t size, const std::string& name) {
    MappedFile mapped;
    if (size == 0) return mapped;
    void* start = ::mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor, static_cast<off_t>(offset));
    if (start == MAP_FAILED) return failure_to_read(name, errno);
    mapped.owner_ = std::shared_ptr<void>(start, [size](void* address) {
        forget_lost_pages({static_cast<const char*>(address), size});
        ::munmap(address, size);
    });
    mapped.is_mapping_ = true;
    mapped.bytes_ = {static_cast<const char*>(start), size};
    return mapped;
}

std::string MappedFile::copy(size_t room) const {
    constexpr size_t piece_size = 4U << 20U;
    std::string copied;
    copied.reserve(bytes_.size() + room);
    while (copied.size() < bytes_.size()) {
        const std::string_view piece = bytes_.substr(copied.size(), piece_size);
        copied += piece;
        if (is_mapping_) ::madvise(const_cast<char*>(piece.data()), piece.size(), MADV_DONTNEED);
    }
    return copied;
}

}  // namespace libdoctor
