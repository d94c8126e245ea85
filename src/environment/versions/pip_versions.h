#pragma once

#include <string_view>

namespace libdoctor {

/// Whether a version meets specifiers such as ">=1.2,!=1.3.*", by PEP 440. An installed pre-release counts like any
/// other version, as it does for pip. A version or specifier that cannot be read allows anything.
bool meets_pip_specifiers(std::string_view version, std::string_view specifiers);

}  // namespace libdoctor
