#pragma once

#include <chrono>
#include <optional>
#include <string_view>

#include "libdoctor/settings.h"

namespace libdoctor {

bool wants_color(const Environment& environment);

/// Nothing unless stdout is a terminal.
std::optional<size_t> terminal_width();

/// A count on stderr, if that is a terminal and the work takes long.
class Progress {
public:
    void show(size_t done, size_t total);
    void clear();

private:
    std::chrono::steady_clock::time_point next_ = std::chrono::steady_clock::now() + std::chrono::milliseconds(300);
    bool is_shown_ = false;
};

bool has_piped_input();

/// All of stdin. Of an enormous log, only the end is kept.
std::string read_input();

/// Writes to stdout. Throws Error if that fails.
void print(std::string_view text);

/// Writes one line to stderr, under the program's name.
void complain(std::string_view message);

}  // namespace libdoctor
