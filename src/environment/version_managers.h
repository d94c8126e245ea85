#pragma once

#include "libdoctor/settings.h"
#include "system/file_tree.h"

namespace libdoctor {

// pyenv, rbenv, nodenv, asdf and mise put a shim on PATH, which starts the release that a setting names.

/// The executable files of that name in the folders of PATH, in order.
std::vector<std::string> programs_on_path(const FileTree& files, const Environment& environment, std::string_view name,
                                          size_t most = SIZE_MAX);

/// The program that a shim would start here. For any other file it is the path itself. It is empty if the manager has
/// no such program, and would go on along PATH.
std::string behind_shim(const FileTree& files, const Environment& environment, const std::string& path);

/// As a shell finds a command, but through shims. Empty if there is none.
std::string find_real_program(const FileTree& files, const Environment& environment, std::string_view name);

}  // namespace libdoctor
