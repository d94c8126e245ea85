#pragma once

#include <bitset>
#include <set>

#include "diagnose/core/shipped_files.h"
#include "jobs/install/new_package.h"

namespace libdoctor {

/// Each holds a file descriptor until all are judged.
constexpr size_t most_packages_together = 256;
using PackageSet = std::bitset<most_packages_together>;

/// For each package, those that can be installed with it, itself among them. Where there is a choice, as between two
/// releases of a library, it gets the one of its own version.
std::vector<PackageSet> choose_companions(const std::vector<NewPackage>& packages);

/// A system after some packages were installed into it.
struct Installation {
    std::shared_ptr<const FileTree> files;
    std::shared_ptr<const NewPackages> packages;
    std::set<std::string, std::less<>> changed_libraries;  ///< The names of those that came or went.
};

/// An older release of a package is taken out first, and ldconfig is taken to run afterwards. The packages' tops come
/// to lie at `home`.
Installation install(const std::vector<NewPackage>& packages, const PackageSet& chosen, const std::string& home,
                     const std::shared_ptr<const FileTree>& system, const InstalledPackages& installed);

}  // namespace libdoctor
