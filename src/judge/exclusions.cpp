#include "judge/exclusions.h"

#include <algorithm>

#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {
namespace {

/// The name that fix kept the file from. Empty if it is not named as a backup is.
std::string_view name_before_backup(std::string_view name) {
    if (name.starts_with("orig.")) return name.substr(name.find('.') + 1);
    const size_t suffix = name.rfind(".orig");
    if (suffix == std::string_view::npos) return {};
    return matches_any(name.substr(suffix), ".orig .orig.? .orig.??") ? name.substr(0, suffix) : "";
}

}  // namespace

bool fits_any_pattern(const std::vector<std::string>& patterns, const std::string& path, const std::string& top) {
    if (patterns.empty()) return false;
    // Only the name of `top` counts, so that a wildcard does not match the folders above it.
    const size_t start = top.rfind('/');
    for (std::string part = path; part.size() > top.size(); part = directory_of(part))
        for (const std::string& given : patterns)
            if (const std::string pattern = normalize(given);
                is_absolute(pattern)
                    ? matches(part, pattern)
                    : matches(part.substr(has_slash(pattern) || top == "/" ? start : top.size()), "*/" + pattern))
                return true;
    return false;
}

bool is_excluded_target(const Settings& settings, const FileTree& files, const std::string& word) {
    const std::string path = normalize(files.absolute(word));
    return fits_any_pattern(settings.excluded, path, directory_of(path));
}

std::optional<NotCheckedKind> kind_of_leftover(const FileTree& files, const std::string& path, const std::string& top) {
    const std::string_view original = name_before_backup(base_name(path));
    if (!original.empty() && files.is_file(join_path(directory_of(path), original))) return NotCheckedKind::backup;
    const size_t folder = path.find("/CMakeFiles/", top.size() - (top.ends_with('/') ? 1 : 0));
    if (folder != std::string::npos && files.is_file(path.substr(0, folder) + "/CMakeCache.txt"))
        return NotCheckedKind::scratch;
    return std::nullopt;
}

}  // namespace libdoctor
