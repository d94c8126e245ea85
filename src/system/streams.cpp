#include "system/streams.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>

#include "libdoctor/error.h"
#include "support/encoding.h"
#include "system/descriptor.h"

namespace libdoctor {
namespace {

/// A descriptor that is shared with other programs may have been made non-blocking.
bool may_try_again(int descriptor, short event) {
    pollfd wanted{descriptor, event, 0};
    return errno == EINTR || (errno == EAGAIN && ::poll(&wanted, 1, -1) >= 0);
}

}  // namespace

void reserve_standard_streams() {
    for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
        if (::fcntl(stream, F_GETFD) < 0) ::open("/", O_PATH | O_CLOEXEC);
}

int write_all(int descriptor, std::string_view bytes) {
    while (!bytes.empty()) {
        const ssize_t written = ::write(descriptor, bytes.data(), bytes.size());
        if (written < 0 && !may_try_again(descriptor, POLLOUT)) return errno;
        if (written > 0) bytes.remove_prefix(static_cast<size_t>(written));
    }
    return 0;
}

Result<std::string> read_all(int descriptor, size_t most) {
    std::string text;
    std::array<char, 65536> block{};
    while (const ssize_t size = ::read(descriptor, block.data(), block.size())) {
        if (size < 0 && !may_try_again(descriptor, POLLIN)) return Failure{errno};
        if (size > 0) text.append(block.data(), static_cast<size_t>(size));
        // A byte order mark stays, and so does the pairing of bytes.
        if (text.size() > 2 * most) text.erase(2, (text.size() - most) & ~size_t{1});
    }
    return text;
}

std::string read_user_text(const std::string& path, size_t most) {
    Result<std::string> bytes = path == "-" ? read_all(STDIN_FILENO, most) : read_all(path);
    if (!bytes) throw Error("cannot read " + (path == "-" ? "the input" : path) + ": " + error_text(bytes.error()));
    return decode_text(std::move(*bytes));
}

Result<std::string> read_all(const std::string& path) {
    constexpr size_t largest = 1U << 30U;
    const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NOCTTY));
    struct stat status{};
    if (!file || ::fstat(file.number(), &status) != 0) return Failure{errno};
    if (S_ISCHR(status.st_mode) || S_ISBLK(status.st_mode)) return Failure{ENODEV};
    return read_all(file.number(), largest);
}

}  // namespace libdoctor
