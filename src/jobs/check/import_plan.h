#pragma once

#include <map>

#include "environment/packages/installed_packages.h"
#include "environment/python/imports.h"
#include "environment/python/search_path.h"

namespace libdoctor {

/// The files to judge for `import NAME`.
class ImportPlan {
public:
    /// In the order of a report.
    enum class Part : uint8_t { certain_module, other_module, module_of_dependency, library };

    /// The name is a module's, or else a distribution's.
    ImportPlan(const FileTree& files, const InstalledPackages& packages, const PythonPath& search,
               const std::string& name);

    bool is_found = false;
    std::map<std::string, Part> parts;  ///< By path.
    std::vector<const InstalledPackage*> owners;

private:
    void add_module(const std::string& name);
    void add_certain(const std::string& name, const std::string& own_top);
    void add_folder(const std::string& folder);
    std::vector<std::string> places_of(const std::string& name) const;
    std::vector<std::string> for_this_python(const std::vector<std::string>& paths) const;

    const FileTree& files_;
    const InstalledPackages& packages_;
    const PythonPath& search_;
    const PythonImports imports_;
    std::set<std::string> followed_;
    Memo<std::string, std::vector<std::string>> tops_;
};

}  // namespace libdoctor
