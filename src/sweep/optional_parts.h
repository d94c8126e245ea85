#pragma once

#include <set>
#include <unordered_map>
#include <unordered_set>

#include "environment/packages/installed_packages.h"
#include "environment/python/imports.h"
#include "sweep/inventory.h"

namespace libdoctor {

/// Tells an optional part that lacks a library from a package that is broken. That takes all of the package's parts.
class OptionalParts {
public:
    OptionalParts(const InstalledPackages& packages, const PythonImports& imports, size_t targets)
        : packages_(packages), imports_(imports), parts_(targets) {}

    /// For each target, with its package if it was installed. Safe from several threads.
    void add(size_t position, const TargetReport& report, const InstalledPackage* package, Need need);

    /// Whether it is a library with no other fault than that libraries are missing.
    static bool may_be_inactive(const TargetReport& report);

    /// Once all targets are added: makes notes of the errors of an optional part.
    void mark_if_inactive(size_t position, TargetReport& report) const;

private:
    // All paths are without symlinks.
    struct Part {
        std::string path;                 ///< Empty for a target that was not added.
        std::vector<std::string> loaded;  ///< What it needs itself, or all that comes with it if it fails.
        const InstalledPackage* package = nullptr;
        bool is_library = false;
        bool is_python_module = false;
        bool fails = false;
        Need need = Need::unknown;
        std::set<std::string> missing;
    };

    struct Index {
        std::unordered_map<std::string_view, const Part*> by_path;
        std::unordered_map<const InstalledPackage*, std::vector<const Part*>> by_package;
        std::unordered_set<std::string_view> linked;  ///< What others need is no part to choose from.
        std::unordered_map<std::string_view, std::vector<std::string>>
            failing_users;  ///< The targets that fail, by what they load.
    };

    /// Most trees never need it.
    const Index& index() const;
    bool was_promised(const Finding& finding, const std::string& path) const;
    bool is_one_of_several(const std::string& path, const std::string& library) const;
    bool is_optional(const std::string& path, const Finding& finding) const;

    const InstalledPackages& packages_;
    const PythonImports& imports_;
    std::vector<Part> parts_;
    Lazy<Index> index_;
    TupleMemo<bool, const InstalledPackage*, bool, std::string> is_one_of_several_;
};

}  // namespace libdoctor
