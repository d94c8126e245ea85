#pragma once

#include <string>
#include <vector>

#include "system/file_tree.h"

namespace libdoctor {

/// The packages that R loads before this one.
std::vector<std::string> r_imports(const FileTree& files, const std::string& folder);

/// The shared libraries in its libs folder that its NAMESPACE loads, without their suffix.
std::vector<std::string> r_libraries(const FileTree& files, const std::string& folder);

}  // namespace libdoctor
