#pragma once

#include <set>

#include "environment/packages/installed_packages.h"
#include "judge/target.h"
#include "support/memo.h"

namespace libdoctor {

/// The scripts through which installed packages start their own programs, with a search path for their libraries.
/// Safe from several threads.
class Launchers {
public:
    Launchers(const FileTree& files, const InstalledPackages& packages) : files_(files), packages_(packages) {}

    /// Gives the target the search path of a script that names it, or that puts its private folder on the path.
    /// Returns whether there is one.
    bool apply_to(Target& target) const;

private:
    struct Launcher {
        std::string path;
        std::set<std::string, std::less<>> named_files;
        size_t line = 0;
        std::vector<std::string> directories;

        bool serves(const std::string& file, TargetKind kind) const;
    };

    std::vector<Launcher> find_in(const InstalledPackage& package) const;

    const FileTree& files_;
    const InstalledPackages& packages_;
    Memo<const InstalledPackage*, std::vector<Launcher>> by_package_;
};

}  // namespace libdoctor
