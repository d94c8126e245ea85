#pragma once

#include <vector>

#include "jobs/check/import_plan.h"
#include "sweep/other_systems.h"

namespace libdoctor {

/// npm records no files, so this goes by what the package says of itself: an add-on that is gone, that was never built,
/// or that is only here for other systems.
std::vector<Finding> node_package_faults(Session& session, const OtherSystems& systems,
                                         const InstalledPackage& package);

/// For `require(name)` in a folder. Nothing if there is no such package.
std::optional<ImportPlan> plan_node_import(Session& session, const std::string& name, const std::string& from);

}  // namespace libdoctor
