#pragma once

#include <string_view>

#include "libdoctor/settings.h"

namespace libdoctor {

/// The platform plugin that a Qt program with windows will load, such as "xcb". Empty where Qt has a choice, or where
/// there is no display, unless one is assumed.
std::string_view qt_platform_of(const Environment& environment, bool assumes_display = false);

}  // namespace libdoctor
