#pragma once

#include <string_view>

namespace libdoctor {

// Reading a mapped page beyond the end of its file raises SIGBUS, and a build may cut a file short at any time.

/// From now on such pages read as zeros. This sets a signal handler, so it is for a program to call, not a library.
void install_sigbus_guard();

bool has_lost_pages(std::string_view mapped);
bool has_any_lost_pages();

/// Before the range is unmapped.
void forget_lost_pages(std::string_view mapped);

}  // namespace libdoctor
