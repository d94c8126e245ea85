#pragma once

#include <string>

#include "environment/packages/commands.h"
#include "environment/packages/installed_packages.h"

namespace libdoctor {

/// Creates a conda or virtual environment anew with the same packages, and keeps the old one beside it.
ManagerCommand recreate_environment(const CommandSite& site, const InstalledPackages& installed,
                                    const std::string& prefix);

}  // namespace libdoctor
