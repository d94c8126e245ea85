#pragma once

#include <string_view>

namespace libdoctor {

/// The table of functions in one of libdoctor's own modules, which hold what is too slow to load at every start.
/// Throws Error, which names `purpose`, if the module is not installed.
const void* open_module(std::string_view name, std::string_view purpose);

}  // namespace libdoctor
