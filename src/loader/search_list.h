#pragma once

#include <string>
#include <string_view>

#include "support/text.h"

namespace libdoctor {

/// An entry of a search path with $ORIGIN or ${ORIGIN} replaced. This is musl's whole rule, and near enough to glibc's
/// for looking around.
inline std::string with_origin(std::string_view entry, std::string_view origin) {
    return replace_all(replace_all(entry, "${ORIGIN}", "$ORIGIN"), "$ORIGIN", origin);
}

}  // namespace libdoctor
