#pragma once

#include <optional>

#include "environment/python/imports.h"
#include "judge/session.h"
#include "sweep/hosts/suppliers.h"

namespace libdoctor {

/// What all the plugins of one check share.
struct PluginSurroundings {
    Session& session;
    const Suppliers suppliers;
    const PythonImports imports{*session.sysroot.files()};
};

/// A library that does not load by itself, with the files that may be loaded before it.
class Plugin {
public:
    Plugin(const PluginSurroundings& surroundings, const Object& object);

    std::string path;  ///< Without symlinks.
    BinaryPointer binary;
    const InstalledPackage* package;  ///< Null if its user built it.
    std::optional<PythonPlace> python;
    bool is_private = false;  ///< Nothing outside its package is meant to link to it.

    /// The files that bring it in as a dependency, and can vouch for it. `lacks_library` admits any library.
    Suppliers::Files loaders(bool lacks_library) const;

    /// The files that a host which cannot be seen may have loaded, nearest first. No everyday library is among them.
    Suppliers::Files possible_suppliers() const;

    /// The other plugins that a known host makes available to it.
    Suppliers::Files global_siblings(const HostKind& kind) const;

    /// The libraries that importing its Python package may load first. With `is_global`, those that serve all later
    /// ones.
    Suppliers::Files imported_libraries(const Launch& launch, bool is_global) const;

private:
    Suppliers::Files of_its_packages() const;
    Suppliers::Files siblings() const;
    static void add_their_libraries(Suppliers::Files& files, const Suppliers::Files& among);

    const PluginSurroundings& around_;
    const FileTree& files_;
};

}  // namespace libdoctor
