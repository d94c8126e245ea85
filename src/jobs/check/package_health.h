#pragma once

#include "judge/session.h"

// What the package records show to be wrong, whether or not any file fails for it. Each is a target of its own.
namespace libdoctor {

/// The libraries that these have lost, and those of them that pip has installed over conda's. It is an error where
/// Python is certain to import what is lost.
std::vector<TargetReport> damaged_packages(Session& session, const std::vector<const InstalledPackage*>& packages);

/// The same for all packages of a conda or virtual environment, and whether it was moved. Nothing for another
/// directory.
std::vector<TargetReport> health_of_environment(Session& session, const std::string& directory);

}  // namespace libdoctor
