#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "judge/session.h"
#include "sweep/inventory.h"

namespace libdoctor {

/// What to check for importing one package of Python, Node.js or R.
struct ImportPlan {
    std::string_view language;
    std::string interpreter;  ///< May be empty.
    bool is_host = false;     ///< The parts are opened in the interpreter, and not in a host that is found for each.
    std::map<std::string, Need> parts;              ///< By path.
    std::vector<const InstalledPackage*> packages;  ///< Those that it uses.
    std::vector<Finding> faults;                    ///< What is wrong before any file is loaded.
    std::string unseen;                             ///< What could not be followed.
};

/// The name is a module's, or else a distribution's. Nothing if there is neither.
std::optional<ImportPlan> plan_python_import(Session& session, const std::string& python, const std::string& name);

/// For the imports of a script.
ImportPlan plan_python_script(Session& session, const std::string& python, const std::string& script);

/// Nothing if no R has such a package.
std::optional<ImportPlan> plan_r_import(Session& session, const std::string& name);

}  // namespace libdoctor
