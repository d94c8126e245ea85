#include "cli/terminal.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <thread>

#include "libdoctor/error.h"
#include "support/escape.h"
#include "system/descriptor.h"
#include "system/machine.h"
#include "system/result.h"
#include "system/streams.h"

namespace libdoctor {

bool wants_color(const Environment& environment, int stream) {
    return value_of(environment, "NO_COLOR").empty() && value_of(environment, "TERM") != "dumb" &&
           ::isatty(stream) != 0;
}

std::optional<size_t> terminal_width(int stream) {
    constexpr unsigned short narrowest = 40;
    winsize size{};
    if (::ioctl(stream, TIOCGWINSZ, &size) != 0 || size.ws_col < narrowest) return std::nullopt;
    return size.ws_col - 1U;
}

void Progress::show(size_t done, size_t total) {
    const auto now = std::chrono::steady_clock::now();
    if (now < next_ || total < 2) return;
    next_ = now + std::chrono::milliseconds(100);
    is_shown_ = ::isatty(STDERR_FILENO) != 0 && std::fprintf(stderr, "checked %zu of %zu\r", done, total) > 0;
}

void Progress::clear() {
    if (is_shown_) static_cast<void>(std::fputs("\x1b[K", stderr));
    is_shown_ = false;
}

bool has_piped_input() { return ::isatty(STDIN_FILENO) == 0; }

void survive_failed_writes() { static_cast<void>(std::signal(SIGXFSZ, SIG_IGN)); }

void print(std::string_view text, int stream) {
    const int error = write_all(stream, text);
    // Where SIGPIPE is ignored, a reader that has had enough should still end this quietly.
    if (error == EPIPE) std::_Exit(128 + SIGPIPE);
    if (error != 0) throw Error("cannot write the report: " + error_text(error));
}

void print_in_turn(std::string_view text) {
    using namespace std::chrono_literals;
    const Descriptor token(::open("/dev/null", O_RDONLY | O_CLOEXEC));
    for (auto left = 30'000ms; left > 0ms && ::flock(token.number(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
         left -= 2ms)
        std::this_thread::sleep_for(2ms);
    print(text);
    // Nothing shows when a terminal's other end has read it all.
    std::this_thread::sleep_for(30ms);
}

void complain(std::string_view message) { write_all(STDERR_FILENO, "libdoctor: " + printable(message) + "\n"); }

}  // namespace libdoctor
