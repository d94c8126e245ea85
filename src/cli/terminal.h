#pragma once

#include <chrono>
#include <optional>
#include <string_view>

#include "cli/arguments.h"
#include "libdoctor/settings.h"
#include "system/streams.h"

namespace libdoctor {

bool wants_color(const Environment& environment, Stream stream);

/// Nothing unless the stream is a terminal.
std::optional<size_t> terminal_width(Stream stream);

/// A count on stderr, if that is a terminal and the work takes long.
class Progress {
public:
    void show(size_t done, size_t total);
    void clear();

private:
    std::chrono::steady_clock::time_point next_ = std::chrono::steady_clock::now() + std::chrono::milliseconds(300);
    bool is_shown_ = false;
};

// These throw Error if the write fails.
void print(std::string text, Format format = Format::text);
/// For the ranks of a parallel job.
void print_in_turn(std::string_view text);

/// Writes one line to stderr, under the program's name.
void complain(std::string_view message);

}  // namespace libdoctor
