#pragma once

#include <string>
#include <string_view>

namespace libdoctor {

/// Puts glibc's own English in the place of a message of dlerror that it has translated.
std::string in_english(std::string_view line);

}  // namespace libdoctor
