#include "system/streams.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <csignal>
#include <thread>

#include "system/posix/descriptor.h"

#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace libdoctor {
namespace {

/// A descriptor that is shared with other programs may have been made non-blocking.
bool may_try_again(int descriptor, short event) {
    pollfd wanted{descriptor, event, 0};
    return errno == EINTR || (errno == EAGAIN && ::poll(&wanted, 1, -1) >= 0);
}

}  // namespace

void prepare_process() {
    // A stream that was closed still fails afterwards, and is still closed for a program that is started.
    for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
        if (::fcntl(stream, F_GETFD) < 0) ::open("/", O_RDONLY | O_CLOEXEC);
#ifdef M_TOP_PAD
    // glibc otherwise grows a thread's heap by a page at a time, and each step stops the other threads' page faults.
    ::mallopt(M_TOP_PAD, 32 << 20);  // NOLINT(concurrency-mt-unsafe): there is only one thread yet.
#endif
}

void survive_failed_writes() { static_cast<void>(std::signal(SIGXFSZ, SIG_IGN)); }

Errno write_to(Stream stream, std::string_view bytes) { return errno_from(write_all(static_cast<int>(stream), bytes)); }

Errno write_in_turn(Stream stream, std::string_view bytes) {
    using namespace std::chrono_literals;
    const Descriptor token(::open("/dev/null", O_RDONLY | O_CLOEXEC));
    for (auto left = 30'000ms; left > 0ms && ::flock(token.number(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
         left -= 2ms)
        std::this_thread::sleep_for(2ms);
    const Errno error = write_to(stream, bytes);
    // Nothing shows when a terminal's other end has read it all.
    std::this_thread::sleep_for(30ms);
    return error;
}

bool is_terminal(Stream stream) { return ::isatty(static_cast<int>(stream)) != 0; }

bool has_piped_input() {
    struct stat status{};
    return ::fstat(STDIN_FILENO, &status) == 0 && (S_ISFIFO(status.st_mode) || S_ISREG(status.st_mode));
}

std::optional<size_t> terminal_columns(Stream stream) {
    winsize size{};
    return ::ioctl(static_cast<int>(stream), TIOCGWINSZ, &size) == 0 ? std::optional<size_t>(size.ws_col)
                                                                     : std::nullopt;
}

Result<std::string> read_standard_input(size_t most) { return read_all(STDIN_FILENO, most); }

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
        if (size < 0 && !may_try_again(descriptor, POLLIN)) return Failure{errno_from(errno)};
        if (size > 0) text.append(block.data(), static_cast<size_t>(size));
        // A byte order mark stays, and so does the pairing of bytes.
        if (text.size() > 2 * most) text.erase(2, (text.size() - most) & ~size_t{1});
    }
    return text;
}

Result<std::string> read_all(const std::string& path) {
    constexpr size_t largest = 1U << 30U;
    const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NOCTTY));
    struct stat status{};
    if (!file || ::fstat(file.number(), &status) != 0) return Failure{errno_from(errno)};
    if (S_ISCHR(status.st_mode) || S_ISBLK(status.st_mode)) return Failure{Errno::no_device};
    return read_all(file.number(), largest);
}

}  // namespace libdoctor
