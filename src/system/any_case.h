#pragma once

#include <string>

#include "system/file_tree.h"

namespace libdoctor {

/// The path as the tree spells it, where letter case makes no difference. Empty if there is no such file or folder.
std::string find_in_any_case(const FileTree& files, const std::string& path);

/// The same for a path as Windows writes it. In a tree without drives, every drive means its top.
std::string find_windows_path(const FileTree& files, std::string_view path);

}  // namespace libdoctor
