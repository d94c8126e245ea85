#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace libdoctor {

/// Sentences on which compiler and which distributions first have a version such as "GLIBCXX_3.4.32".
/// None for a version of any other library.
std::vector<std::string> version_history(std::string_view version);

/// The major release of GCC whose runtime first has such a version, or the last one known. Else 0.
unsigned long first_gcc_with(std::string_view version);

}  // namespace libdoctor
