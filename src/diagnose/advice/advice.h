#pragma once

#include "diagnose/core/draft.h"
#include "environment/prefixes.h"

namespace libdoctor {

/// The other families speak to whoever built a file. This puts their errors in the terms of the reader, who mostly only
/// installed it: the packages or the setting lead, and the fixes are in the order that a maintainer would give.
void advise_reader(const Context& context, Drafts& drafts);

// Findings about a package or an environment as a whole.
Finding lost_files(const CommandSite& site, const InstalledPackage& package, const std::vector<std::string>& paths);
Finding installed_twice(const CommandSite& site, const InstalledPackage& condas, const InstalledPackage& pips,
                        const std::string& path);
Finding moved_environment(const CommandSite& site, const InstalledPackages& packages, const Move& move);

Fix install_fix(std::string summary, const ManagerCommand& command);

/// The package that pip has installed over one of conda's, with a file of both. Null if there is none.
std::pair<const InstalledPackage*, std::string> pip_package_over(const InstalledPackages& packages,
                                                                 const InstalledPackage& condas);

/// Installs the system's packages that have these libraries.
struct SystemInstall {
    std::vector<std::string> libraries;  ///< Those whose package is known or likely.
    std::string command;
    bool is_guess = false;  ///< One is named by Debian's usual rule, and nothing confirms it.
};

SystemInstall install_libraries(const FileTree& files, const InstalledPackages& packages,
                                const std::vector<std::string>& libraries, bool is_64_bit, std::string_view as_root);

/// `fault` completes "NAME, a file of the package, ...".
Finding changed_file(const CommandSite& site, const InstalledPackage& package, const std::string& path,
                     std::string_view fault);

Finding missing_package(const CommandSite& site, const InstalledPackage& user, const Requirement& requirement);

}  // namespace libdoctor
