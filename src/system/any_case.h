#pragma once

#include <string>

#include "system/file_tree.h"

namespace libdoctor {

/// The path as the tree spells it, where letter case makes no difference. Empty if there is no such file or folder.
std::string find_in_any_case(const FileTree& files, const std::string& path);

}  // namespace libdoctor
