#include "cli/terminal.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>

#include "libdoctor/check.h"
#include "support/escape.h"
#include "system/machine.h"
#include "system/result.h"

namespace libdoctor {

bool wants_color(const Environment& environment) {
    return value_of(environment, "NO_COLOR").empty() && value_of(environment, "TERM") != "dumb" &&
           ::isatty(STDOUT_FILENO) != 0;
}

std::optional<size_t> terminal_width() {
    constexpr unsigned short narrowest = 40;
    winsize size{};
    if (::ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) != 0 || size.ws_col < narrowest) return std::nullopt;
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

std::string read_input() {
    constexpr size_t most_kept = 64U << 20U;
    std::string text;
    std::array<char, 65536> block{};
    while (const size_t size = std::fread(block.data(), 1, block.size(), stdin)) {
        text.append(block.data(), size);
        if (text.size() > 2 * most_kept) text.erase(0, text.size() - most_kept);
    }
    return text;
}

void print(std::string_view text) {
    if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0)
        throw Error("cannot write the report: " + error_text(errno));
}

void complain(std::string_view message) {
    static_cast<void>(std::fputs(("libdoctor: " + printable(message) + "\n").c_str(), stderr));
}

}  // namespace libdoctor
