#pragma once

#include <string>

#include "support/command_line.h"
#include "system/file_tree.h"

namespace libdoctor {

/// "pixi VERB" for the project and environment that made this prefix. No command if pixi did not make it.
CommandLine pixi_command(const FileTree& files, const std::string& prefix, const std::string& verb);

}  // namespace libdoctor
