#pragma once

#include <string>
#include <vector>

#include "environment/packages/commands.h"

namespace libdoctor {

/// Installs the same packages into a new environment at the same place, each from its own source.
ManagerCommand pip_installation_of(const std::vector<const InstalledPackage*>& packages,
                                   const CommandLine& pip_install);

}  // namespace libdoctor
