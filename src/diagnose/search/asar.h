#pragma once

#include <optional>

#include "libdoctor/report.h"
#include "system/file_tree.h"

namespace libdoctor {

/// For a library that is inside an Electron application's archive, where the loader cannot read it.
std::optional<Finding> packed_in_asar(const FileTree& files, const std::string& archive, const std::string& library);

}  // namespace libdoctor
