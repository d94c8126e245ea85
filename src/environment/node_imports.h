#pragma once

#include "system/file_tree.h"

namespace libdoctor {

/// What a script and the project's files that it reaches ask for with require or import.
struct NodeImports {
    std::vector<std::pair<std::string, std::string>> packages;  ///< A name, and the folder that it is asked from.
    std::vector<std::string> addons;
    bool is_cut_short = false;
};

NodeImports node_imports_of(const FileTree& files, const std::string& script);

}  // namespace libdoctor
