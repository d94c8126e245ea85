#pragma once

#include <optional>
#include <set>
#include <string>

#include "support/memo.h"
#include "system/file_tree.h"

namespace libdoctor {

/// Where a file lies among Python's packages.
struct PythonPlace {
    std::string site;     ///< The site-packages directory.
    std::string package;  ///< Its top folder there. Empty for a file that lies in the site itself.
    std::string module;   ///< The dotted name by which it would be imported.
};

/// The path must be absolute and normalized.
std::optional<PythonPlace> python_place_of(std::string_view path);
/// The same, also for a package that lies in its project, as an editable install does.
std::optional<PythonPlace> python_place_of(const FileTree& files, const std::string& path);

/// What importing a package does, as far as its text shows.
struct PackageImports {
    std::set<std::string> certain;   ///< The modules that it always imports.
    std::set<std::string> packages;  ///< The other top-level packages that it may import.
    std::string loading_code;        ///< Its scripts that open libraries by themselves.

    bool opens_globally() const;
};

/// Reads the import statements of Python packages, each once. Nothing is run. Safe from several threads.
class PythonImports {
public:
    explicit PythonImports(const FileTree& files) : files_(files) {}

    /// The package may also be a module, or a part of another such as a.b.
    const PackageImports& of(const std::string& site, const std::string& package) const;

private:
    const FileTree& files_;
    Memo<std::string, PackageImports> by_folder_;
};

}  // namespace libdoctor
