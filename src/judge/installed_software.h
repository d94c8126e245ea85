#pragma once

#include "diagnose/core/context.h"
#include "environment/packages/installed_packages.h"

// A file that a package manager installed is judged for its user, who did not build it.
namespace libdoctor {

/// Whether one build made both sides of a conflict, and it is not the user who has linked them together.
bool is_conflict_within_package(const Finding& finding, const Context& context, const InstalledPackages& packages);
/// Whether only the packager could end a warning, and it harms nothing here.
bool is_packagers_warning(const Finding& finding, const InstalledPackages& packages);

// These make notes of them.
void excuse_conflict_within_package(Finding& finding, const Context& context, const InstalledPackages& packages);
void excuse_packagers_warnings(TargetReport& report, const InstalledPackages& packages);

}  // namespace libdoctor
