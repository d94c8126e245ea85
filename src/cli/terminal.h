#pragma once

#include <optional>
#include <string_view>

#include "libdoctor/settings.h"

namespace libdoctor {

bool wants_color(const Environment& environment);

/// Nothing unless stdout is a terminal.
std::optional<size_t> terminal_width();

/// Writes to stdout. Throws Error if that fails.
void print(std::string_view text);

/// Writes one line to stderr, under the program's name.
void complain(std::string_view message);

}  // namespace libdoctor
