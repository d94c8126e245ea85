#pragma once

#include "diagnose/hosts/placement.h"
#include "sweep/hosts/package_files.h"

// Who may open a library that does not load by itself. Each list has the likeliest first.
namespace libdoctor {

/// The programs of the macOS apps in which it lies. `alone` is the launch that opens it by itself.
CheckedTree::Hosts programs_of_app(const PackageFiles& relatives, const Plugin& stray, const Launch& alone);

/// The targets that load it and can vouch for it.
CheckedTree::Hosts loaders_in_tree(const PackageFiles& relatives, const Plugin& stray, const CheckedTree& tree,
                                   const Unresolved& lacks);

/// The files of its own package that need it, directly or not. Empty unless it is a private part of that package.
std::vector<const PackageFiles::File*> loaders_in_package(const PackageFiles& relatives, const Plugin& stray,
                                                          const CheckedTree& tree);

/// The programs of its own package and of those that it requires, and their libraries that open others.
CheckedTree::Hosts hosts_in_packages(const PackageFiles& relatives, const Plugin& stray, const Launch& alone);

/// Tries the best of those that supply some of what it lacks and have a reason to open it, until `loads_in` is true.
bool try_best_suppliers(const PackageFiles& relatives, const Plugin& stray, const CheckedTree::Hosts& hosts,
                        const Unresolved& lacks, const HostKind* kind,
                        const std::function<bool(const PossibleHost&)>& loads_in);

}  // namespace libdoctor
