#include "environment/qt.h"

#include "support/text.h"
#include "system/machine.h"

namespace libdoctor {

std::string_view qt_platform_of(const Environment& environment, bool assumes_display) {
    const std::string_view chosen = value_of(environment, "QT_QPA_PLATFORM");
    if (!chosen.empty()) return has_part(chosen, ";") ? "" : chosen.substr(0, chosen.find(':'));
    if (!value_of(environment, "WAYLAND_DISPLAY").empty()) return {};
    return assumes_display || !value_of(environment, "DISPLAY").empty() ? "xcb" : "";
}

}  // namespace libdoctor
