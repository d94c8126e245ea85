#pragma once

#include <string>
#include <vector>

#include "system/file_tree.h"

namespace libdoctor {

/// The names of the packages that apt knows from its last update, sorted. The static build reads no compressed list.
std::vector<std::string> read_apt_lists(const FileTree& files);

}  // namespace libdoctor
