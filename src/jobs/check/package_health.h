#pragma once

#include <string>
#include <vector>

#include "judge/session.h"
#include "sweep/inventory.h"

namespace libdoctor {

// What the package records show to be wrong, whether or not any file fails for it. Each finding is a target of its own.

/// Compares the packages' libraries below a folder with their records, and looks for missing requirements.
std::vector<TargetReport> package_faults(Session& session, const std::vector<const InstalledPackage*>& packages,
                                         const std::string& folder);

/// The same for all packages that have files in a directory, and whether it is an environment that was moved.
std::vector<TargetReport> directory_faults(Session& session, const std::string& directory, const Inventory& inventory);

TargetReport report_of(Session& session, Finding finding);

}  // namespace libdoctor
