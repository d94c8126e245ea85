#include "cli/terminal.h"

#include <cstdlib>

#include <fmt/format.h>

#include "libdoctor/error.h"
#include "support/escape.h"
#include "support/text.h"
#include "system/machine.h"
#include "system/spelling.h"

namespace libdoctor {
namespace {

void require_written(Errno error) {
    // Where SIGPIPE is ignored, a reader that has had enough should still end this quietly.
    constexpr int status_for_sigpipe = 141;
    if (error == Errno::broken_pipe) std::_Exit(status_for_sigpipe);
    if (error != Errno::none) throw Error("cannot write the report: " + error_text(error));
}

}  // namespace

bool wants_color(const Environment& environment, Stream stream) {
    return value_of(environment, "NO_COLOR").empty() && value_of(environment, "TERM") != "dumb" && is_terminal(stream);
}

std::optional<size_t> terminal_width(Stream stream) {
    constexpr size_t narrowest = 40;
    const size_t columns = terminal_columns(stream).value_or(0);
    return columns < narrowest ? std::nullopt : std::optional(columns - 1);
}

void Progress::show(size_t done, size_t total) {
    const auto now = std::chrono::steady_clock::now();
    if (now < next_ || total < 2) return;
    next_ = now + std::chrono::milliseconds(100);
    is_shown_ = is_terminal(Stream::error);
    if (is_shown_) write_to(Stream::error, fmt::format("checked {} of {}\r", done, total));
}

void Progress::clear() {
    if (is_shown_) write_to(Stream::error, "\x1b[K");
    is_shown_ = false;
}

void print(std::string text, Format format) {
    const bool has_escapes = contains(std::array{Format::json, Format::jsonl, Format::sarif, Format::dot}, format);
    require_written(write_to(Stream::output, with_host_paths(std::move(text), has_escapes ? "\\\\" : "\\")));
}

void print_in_turn(std::string_view text) { require_written(write_in_turn(Stream::output, text)); }

void complain(std::string_view message) {
    write_to(Stream::error, with_host_paths("libdoctor: " + printable(message) + "\n", "\\"));
}

}  // namespace libdoctor
