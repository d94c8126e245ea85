#pragma once

#include <string_view>
#include <vector>

namespace libdoctor {

/// The symbols that an `ar` archive's index lists. Empty if it has none, or is damaged.
std::vector<std::string_view> archive_symbols(std::string_view bytes);

}  // namespace libdoctor
