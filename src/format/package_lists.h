#pragma once

#include <map>
#include <string>
#include <vector>

#include "libdoctor/report.h"
#include "system/file_tree.h"

namespace libdoctor {

using Owners = std::map<std::string, Package>;

/// The packages that own these absolute paths, by the records of pip, conda, dpkg and apk.
Owners find_owners(const FileTree& files, const std::vector<std::string>& paths);

/// ID and ID_LIKE from os-release, such as "ubuntu" and "debian".
std::vector<std::string> distribution_names(const FileTree& files);

}  // namespace libdoctor
