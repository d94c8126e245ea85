#pragma once

#include <deque>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "environment/python/interpreter.h"
#include "environment/python/search_path.h"
#include "environment/python/statements.h"

namespace libdoctor {

/// Follows imports from script to script, as Python would. Nothing is run.
class ImportWalk {
public:
    /// A top-level package or module.
    struct Package {
        std::vector<std::string> places;
        Certainty certainty = Certainty::never;
        Certainty of_extensions = Certainty::never;  ///< Of the surest that is reached.
        std::string loading_code;                    ///< Its scripts that open libraries by themselves.
        bool changes_imports = false;  ///< It edits sys.path or sys.modules, so a module may come from anywhere.
    };

    /// A module that is always imported, and is not there.
    struct Missing {
        std::string module;
        std::string importer;  ///< The script.
    };

    /// With `only`, the scripts of other packages are not read.
    ImportWalk(const FileTree& files, const PythonPath& search, PythonBuild build, std::string only = {})
        : files_(files), search_(search), build_(std::move(build)), only_(std::move(only)) {}

    /// Follows one more import to its end.
    void add(const std::string& module, Certainty certainty);

    /// The same for a script that is run.
    void add_script(const std::string& path);

    /// The folders of a package, or the files of a module. Empty if there is none.
    std::vector<std::string> places_of(const std::string& module) const;
    bool is_builtin(std::string_view module) const {
        return build_.builtins.contains(module) || module.starts_with("_frozen_importlib");
    }

    /// Those that this Python would take. If it would take none, that is the fault, and they all stay.
    std::vector<std::string> for_this_python(const std::vector<std::string>& paths) const;

    std::map<std::string, Certainty> modules;
    std::map<std::string, Certainty> extensions;  ///< By path.
    std::map<std::string, Package> packages;
    std::vector<Missing> missing;
    std::vector<Missing> unseen;  ///< Not there either, but a script may supply them.

private:
    struct Wish {
        std::string module;
        Certainty certainty;
        std::string importer;
    };

    struct Script {
        std::vector<ImportStatement> statements;
        std::string loading_code;
        bool changes_imports = false;
    };

    void follow_all(std::vector<Wish> wishes);
    /// Returns the script to follow, if there is one.
    std::string visit(const Wish& wish);
    Script read_script(const std::string& path, bool is_main = false) const;
    void follow(const Wish& wish, const std::string& path, std::vector<Wish>& next);
    void sort_out_missing();

    const FileTree& files_;
    const PythonPath& search_;
    PythonBuild build_;
    std::string only_;
    std::map<std::string, Script> scripts_;
    mutable std::map<std::string, std::vector<std::string>> places_;
};

inline std::string top_package_of(std::string_view module) { return std::string(module.substr(0, module.find('.'))); }

}  // namespace libdoctor
