#pragma once

#include <optional>
#include <string_view>

namespace libdoctor {

struct DroppedLibrary {
    std::string_view distribution;  ///< As prose spells it.
    std::string_view release;       ///< The first one without it.
};

/// Nothing if this release still has the soname, or if that is not known. `id` is as in os-release.
std::optional<DroppedLibrary> dropped_library(std::string_view id, std::string_view release, std::string_view soname);

}  // namespace libdoctor
