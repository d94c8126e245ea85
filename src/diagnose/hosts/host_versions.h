#pragma once

#include <string>
#include <string_view>

#include "environment/python/search_path.h"
#include "format/binary.h"
#include "knowledge/hosts.h"
#include "system/file_tree.h"

// Which release of its host a plugin is for, and which a program is. Each is empty where nothing tells.
namespace libdoctor {

/// The version that follows a word in a path: "3.12" in lib/python3.12/, "5.1" in lua/5.1/. A lone major number
/// straight after the word, as in python3, tells nothing.
std::string version_in_path(std::string_view path, std::string_view word);

std::string version_of_host(const FileTree& files, const std::string& path, const Binary& binary, const HostKind& kind);

}  // namespace libdoctor
