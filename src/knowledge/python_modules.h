#pragma once

#include <string_view>

namespace libdoctor {

/// The development package that CPython needs in order to build a module of its standard library. Empty if unknown.
std::string_view build_dependency_of(std::string_view module, bool is_debian);

}  // namespace libdoctor
