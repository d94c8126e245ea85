#pragma once

#include <string>
#include <vector>

#include "environment/packages/commands.h"

namespace libdoctor {

/// Installs a package of conda-forge, with the client that made the environment.
CommandLine conda_forge_installation(const CommandSite& site, const std::string& prefix, const std::string& spec);

/// Saves the list of an environment's packages, does something else, and creates the environment from that list.
CommandLine conda_recreation(const CommandSite& site, const std::string& prefix, const std::string& list,
                             const CommandLine& between);

}  // namespace libdoctor
