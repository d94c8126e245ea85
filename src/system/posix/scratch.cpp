#include "system/scratch.h"

#include <fcntl.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <system_error>

#include "support/numbers.h"

namespace libdoctor {
namespace {

int nameless_file(const std::string& directory) {
    std::string name = directory + "/libdoctor-XXXXXX";
    const int file = ::mkostemp(name.data(), O_CLOEXEC);
    if (file < 0) throw std::system_error(errno, std::generic_category(), "cannot make a scratch file in " + directory);
    ::unlink(name.c_str());
    return file;
}

}  // namespace

Scratch::Scratch(const std::string& directory) : file_(nameless_file(directory)) {}

Scratch::~Scratch() { ::close(file_); }

uint64_t Scratch::begin() { return end_ = round_up(end_, static_cast<uint64_t>(::getpagesize())); }

Result<MappedFile> Scratch::map_all() const {
    return map(0, static_cast<uint64_t>(std::max<off_t>(::lseek(file_, 0, SEEK_END), 0)));
}

uint64_t Scratch::room() const {
    struct statvfs disk{};
    return ::fstatvfs(file_, &disk) == 0 ? disk.f_bavail * disk.f_frsize : 0;
}

void Scratch::append(std::string_view bytes) {
    while (!bytes.empty()) {
        const ssize_t written = ::pwrite(file_, bytes.data(), bytes.size(), static_cast<off_t>(end_));
        if (written < 0 && errno == EINTR) continue;
        if (written < 0) throw std::system_error(errno, std::generic_category(), "cannot unpack to TMPDIR");
        bytes.remove_prefix(static_cast<size_t>(written));
        end_ += static_cast<uint64_t>(written);
    }
}

}  // namespace libdoctor
