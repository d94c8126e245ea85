#pragma once

#include <map>
#include <memory>

#include "diagnose/core/context.h"

namespace libdoctor {

/// Package files that were named together, and are judged as installed together.
struct NewPackages {
    std::vector<std::optional<PackageRecord>> records;  ///< Only a .deb and an .rpm have one.
    std::map<std::string, size_t> owners;               ///< By the path, without symlinks, of each program and library.
};

/// What the user has named, and so means to ship.
struct ShippedFiles {
    std::vector<std::string> paths;               ///< Files and folders, without symlinks. Sorted.
    std::shared_ptr<const NewPackages> packages;  ///< Null unless it is a package.
    size_t own = 0;                               ///< Which of those is being judged.

    /// The path must hold no symlink.
    bool holds(const std::string& path) const;
};

/// Whether an object is among what was named, or is found relative to such a file and so moves with it.
bool ships_with_target(const Context& context, MaybeObject id);

}  // namespace libdoctor
