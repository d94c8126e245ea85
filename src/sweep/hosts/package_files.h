#pragma once

#include "environment/packages/installed_packages.h"
#include "environment/python/imports.h"
#include "sweep/hosts/checked_tree.h"

namespace libdoctor {

/// The programs and libraries that a folder or a package holds. Each list is made once, for all the plugins that ask.
/// Safe from several threads.
class PackageFiles {
public:
    struct File {
        std::string path;
        FilePointer file;
    };
    using Files = std::vector<File>;

    PackageFiles(Loader& the_loader, const FileTree& the_files, const InstalledPackages& the_packages)
        : loader(the_loader), files(the_files), packages(the_packages), imports(the_files) {}

    Loader& loader;
    const FileTree& files;
    const InstalledPackages& packages;
    const PythonImports imports;

    /// Those that are named as libraries, so many folders down.
    const Files& below(const std::string& directory, unsigned depth) const;
    const Files& of(const InstalledPackage& package) const;

    /// The file as it would be started or opened in the surroundings of `like`. Null if it would not be.
    const PossibleHost* as_host(const File& file, const Launch& like) const;

    /// Those of a package's files that may supply a plugin, likewise.
    const CheckedTree::Hosts& suppliers_in(const InstalledPackage& package, const Launch& like) const;

    bool script_has(const std::string& script, std::string_view word) const;

private:
    /// Those of the paths that pass a test, and hold code.
    Files open_all(const std::vector<std::string>& paths, const std::function<bool(const std::string&)>& passes) const;

    Memo<std::string, Files> by_directory_;
    Memo<const InstalledPackage*, Files> by_package_;
    Memo<LaunchKey, std::optional<PossibleHost>, LaunchKey::Hash> hosts_;
    ConcurrentMap<const InstalledPackage*, Memo<LaunchKey, CheckedTree::Hosts, LaunchKey::Hash>> suppliers_;
    Memo<std::string, bool> words_;
};

/// A library that does not load by itself, with what is known of its place.
struct Plugin {
    Plugin(const PackageFiles& relatives, const CheckedTree& tree, const Object& object);

    std::string path;  ///< With symlinks resolved.
    FilePointer file;
    BinaryPointer binary;
    const InstalledPackage* package = nullptr;
    std::vector<const InstalledPackage*> dependencies;  ///< The near ones.
    std::optional<PythonPlace> python;
    bool was_installed = false;
    bool is_plugin = false;  ///< Nothing is meant to link to it.
};

}  // namespace libdoctor
