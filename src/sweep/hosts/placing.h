#pragma once

#include "judge/session.h"
#include "sweep/hosts/package_files.h"

namespace libdoctor {

/// Loads a library that fails by itself in the process that will really open it, and has the report say what was
/// assumed. `loaded` is what the Examiner made of `target`, and comes back where there is no evidence.
Loaded place_library(Session& session, const PackageFiles& relatives, const CheckedTree& tree, const Target& target,
                     Loaded loaded, bool is_from_directory);

}  // namespace libdoctor
