#pragma once

#include <string_view>

namespace libdoctor {

/// The API level from which apps may use this system library. 0 if it is not a public one.
unsigned level_of_library(std::string_view name);

/// The API level that introduced a function or variable of libc. 0 if level 21 has it, or if that is unknown.
unsigned level_of_symbol(std::string_view name, std::string_view version);

/// Whether it is a library that devices have, and hide from apps that target level 24 or later.
bool is_private_to_android(std::string_view name);

}  // namespace libdoctor
