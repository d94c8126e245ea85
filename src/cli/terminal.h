#pragma once

#include <optional>
#include <string_view>

#include "libdoctor/settings.h"

namespace libdoctor {

bool wants_color(const Environment& environment);

/// Nothing unless stdout is a terminal.
std::optional<size_t> terminal_width();

bool has_piped_input();

/// All of stdin. Of an enormous log, only the end is kept.
std::string read_input();

/// Writes to stdout. Throws Error if that fails.
void print(std::string_view text);

/// Writes one line to stderr, under the program's name.
void complain(std::string_view message);

}  // namespace libdoctor
