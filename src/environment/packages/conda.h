#pragma once

#include <string>
#include <vector>

#include "environment/packages/commands.h"

namespace libdoctor {

/// "conda install --prefix PREFIX", with the client that made the environment.
CommandLine conda_command(const FileTree& files, const std::string& prefix, const std::vector<std::string>& verb);

/// Saves the list of an environment's packages, does something else, and creates the environment from that list.
CommandLine conda_recreation(const FileTree& files, const std::string& prefix, const std::string& list,
                             const CommandLine& between);

}  // namespace libdoctor
