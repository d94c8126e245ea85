#pragma once

#include <string>
#include <vector>

#include "loader/launch.h"

namespace libdoctor {

/// What a mistyped entry of a search path may have been meant to be.
struct IntendedEntry {
    std::string entry;   ///< May hold $ORIGIN.
    std::string reason;  ///< A sentence on why the loader reads it otherwise.
};

/// Only guesses. The caller must see whether the library is there. `recorded` means an RPATH or RUNPATH.
std::vector<IntendedEntry> intended_entries(std::string_view entry, bool recorded, const Launch& launch);

}  // namespace libdoctor
