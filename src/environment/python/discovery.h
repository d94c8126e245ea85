#pragma once

#include "libdoctor/settings.h"
#include "system/file_tree.h"

namespace libdoctor {

/// The Python that the user means: that of the active environment, of the project that they stand in, or on PATH. Empty
/// if there is none.
std::string find_python(const FileTree& files, const Environment& environment);

/// The interpreter of an environment's folder or a project's. Empty if there is none.
std::string python_in(const FileTree& files, const Environment& environment, const std::string& folder);

}  // namespace libdoctor
