#pragma once

#include <string>
#include <vector>

#include "libdoctor/settings.h"
#include "system/file_tree.h"

namespace libdoctor {

/// Where one Python looks for modules, worked out without running it.
class PythonPath {
public:
    /// `python` is the path by which it is started, since a virtual environment is known by that.
    PythonPath(const FileTree& files, const Environment& environment, const std::string& python);

    /// Such as "3.12". Empty if that cannot be told.
    const std::string& version() const { return version_; }
    /// The folders in which packages are installed.
    const std::vector<std::string>& sites() const { return sites_; }

    /// The folders of a top-level package, or the files of such a module. Empty if there is none.
    std::vector<std::string> find(const std::string& name) const;

private:
    void add_site(const std::string& site);
    std::vector<std::string> find_editable(const std::string& name) const;

    const FileTree& files_;
    std::string version_;
    std::vector<std::string> directories_;
    std::vector<std::string> sites_;
    std::vector<std::string> finders_;  ///< The scripts by which editable installs are found.
};

/// The files in a folder that hold a module of this name, for whichever Python.
std::vector<std::string> module_files(const FileTree& files, const std::string& directory, const std::string& name);

}  // namespace libdoctor
