#pragma once

#include <string>
#include <string_view>

#include "system/file_tree.h"

namespace libdoctor {

/// How a distribution's package manager is used. Each command takes names after it, and is empty if there is none.
struct SystemManager {
    std::string_view distributions;  ///< Patterns for ID and ID_LIKE in os-release.
    std::string_view records;        ///< The manager that its records go by in reports.
    std::string_view install;
    std::string_view reinstall;
    std::string_view upgrade;
    std::string_view search;
    std::string_view before_searched;  ///< Goes before the soname, to search for it,
    std::string_view before_soname;    ///< or to install it by,
    std::string_view after_soname;     ///< as this goes after a 64-bit one.

    bool installs_by_soname() const { return !before_soname.empty() || !after_soname.empty(); }
};

/// Null for an unknown distribution.
const SystemManager* system_manager(const FileTree& files);

/// The same, but failing that the usual one for such records.
const SystemManager* system_manager(const FileTree& files, std::string_view records);

/// The command that finds the package with this library on that distribution. Empty for an unknown distribution.
std::string package_search_command(const FileTree& files, const std::string& library);

/// Such as "Debian GNU/Linux 12 (bookworm)".
std::string distribution_title(const FileTree& files);

struct InstalledDistribution {
    std::string id;       ///< As in os-release. A rebuild of RHEL counts as "rhel".
    std::string release;  ///< Empty for a rolling distribution.
};

InstalledDistribution installed_distribution(const FileTree& files);

}  // namespace libdoctor
