#pragma once

#include <optional>
#include <string>

#include "system/file_tree.h"

// conda environments and Python's virtual ones.
namespace libdoctor {

bool is_conda_prefix(const FileTree& files, const std::string& directory);
bool is_environment(const FileTree& files, const std::string& directory);

/// The nearest environment that holds an absolute path. Empty if there is none.
std::string environment_of(const FileTree& files, const std::string& path);

/// A script of an environment whose first line names that environment's interpreter at another place.
struct Move {
    std::string prefix;
    std::string former_prefix;
    std::string script;
    std::string interpreter;  ///< The one beside the script.
};

std::optional<Move> move_shown_by(const FileTree& files, const std::string& script);
/// If most of its scripts show one.
std::optional<Move> move_of(const FileTree& files, const std::string& prefix);

}  // namespace libdoctor
