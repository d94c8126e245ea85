#pragma once

#include "diagnose/hosts/placement.h"
#include "sweep/hosts/package_files.h"

namespace libdoctor {

/// Puts a library that does not load into the process that will really open it, as far as the other targets and the
/// package records show. `alone` opens it as the user asked, and `start` is that, or the same in a known host.
/// Without evidence, `start` comes back.
Placement infer_host(const PackageFiles& relatives, const CheckedTree& tree, const Launch& alone, Placement start);

}  // namespace libdoctor
