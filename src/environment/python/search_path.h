#pragma once

#include <string>
#include <vector>

#include "libdoctor/settings.h"
#include "system/file_tree.h"

namespace libdoctor {

/// Where one Python looks for modules, worked out without running it.
class PythonPath {
public:
    /// `python` is the path by which it is started, since a virtual environment is known by that. A script's
    /// own folder comes first, in place of the working directory.
    PythonPath(const FileTree& files, const Environment& environment, const std::string& python,
               const std::string& first_folder = {});

    /// One that looks only in these folders.
    PythonPath(const FileTree& files, std::vector<std::string> directories)
        : files_(files), directories_(std::move(directories)) {}

    /// As sys.platform.
    const std::string& platform() const { return platform_; }

    /// The folders with the standard library's extension modules.
    const std::vector<std::string>& standard_extensions() const { return standard_extensions_; }
    bool is_standard(const std::string& path) const;

    /// Such as "3.12". Empty if that cannot be told.
    const std::string& version() const { return version_; }
    /// The folders in which packages are installed.
    const std::vector<std::string>& sites() const { return sites_; }

    /// The folders of a top-level package, or the files of such a module. Empty if there is none.
    std::vector<std::string> find(const std::string& name) const;

private:
    void add_windows_folders(const std::string& python);
    void add_site(const std::string& site);
    std::vector<std::string> find_editable(const std::string& name) const;

    const FileTree& files_;
    std::string version_;
    std::string platform_ = "linux";
    std::vector<std::string> standard_extensions_;
    std::vector<std::string> directories_;
    std::vector<std::string> sites_;
    std::vector<std::string> finders_;  ///< The scripts by which editable installs are found.
};

/// The files in a folder that hold a module of this name, for whichever Python.
std::vector<std::string> module_files(const FileTree& files, const std::string& directory, const std::string& name);

/// The folders of a package, or the files of a module, as one step of an import finds them. Empty if there is none.
std::vector<std::string> find_module(const FileTree& files, const std::vector<std::string>& directories,
                                     const std::string& name);

inline bool is_extension_name(const std::string& path) { return path.ends_with(".so") || path.ends_with(".pyd"); }

/// Whether a file is named as a module for one version of Python.
bool has_abi_tag(std::string_view path);

/// "3.12" for x.cpython-312-x86_64-linux-gnu.so. Empty without such a tag.
std::string version_in_abi_tag(std::string_view path);

/// The folder of the real interpreter. A virtual environment's python.exe only starts that one.
std::string windows_python_home(const FileTree& files, const std::string& python);

/// "3.12" for python312.dll. Empty for any other name, also for python3.dll.
std::string version_of_python_dll(std::string_view name);
/// By the DLL in that folder. Empty if there is none.
std::string windows_python_version(const FileTree& files, const std::string& home);

}  // namespace libdoctor
