#pragma once

#include <optional>
#include <string>
#include <vector>

#include "libdoctor/report.h"
#include "libdoctor/settings.h"
#include "system/file_tree.h"

namespace libdoctor {

/// Whether a pattern matches the end of the path, or of that of a folder between it and `top`. Both are absolute.
bool fits_any_pattern(const std::vector<std::string>& patterns, const std::string& path, const std::string& top);

/// Of a target that the user names, only its own name counts.
bool is_excluded_target(const Settings& settings, const FileTree& files, const std::string& word);

/// What a tool left beside the real files. Nobody loads those.
std::optional<NotCheckedKind> kind_of_leftover(const FileTree& files, const std::string& path, const std::string& top);

}  // namespace libdoctor
