#pragma once

#include <string>
#include <string_view>

#include "loader/launch.h"
#include "support/text.h"

namespace libdoctor {

/// An entry of a search path with $ORIGIN or ${ORIGIN} replaced. This is musl's whole rule, and near enough to glibc's
/// for looking around.
inline std::string with_origin(std::string_view entry, std::string_view origin) {
    return replace_all(replace_all(entry, "${ORIGIN}", "$ORIGIN"), "$ORIGIN", origin);
}

/// The same, in whichever words the launch's loader knows.
inline std::string with_origin(const Launch& launch, std::string_view entry, std::string_view origin) {
    if (!launch.is_macos()) return with_origin(entry, origin);
    return replace_all(replace_all(entry, "@executable_path", "@loader_path"), "@loader_path", origin);
}

}  // namespace libdoctor
