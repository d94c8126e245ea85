#pragma once

#include <string>
#include <string_view>

namespace libdoctor {

/// Equal for the builds of one module for different systems or host releases: a name or path without the words and
/// numbers that tell those apart.
std::string without_system_names(std::string_view name);

/// Whether the name of an npm package or a wheel's tag says that it is for this processor, and for Linux with this
/// libc.
bool names_linux_build(std::string_view name, std::string_view processor, bool is_musl);

}  // namespace libdoctor
