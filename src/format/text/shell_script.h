#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "libdoctor/settings.h"
#include "system/file_tree.h"

namespace libdoctor {

// What the text of a shell script shows. Nothing is run, and the script's own arguments count as unknown.

/// No longer script is read.
constexpr size_t longest_script = 1U << 18U;

struct Assignment {
    size_t line = 0;
    std::string value;  ///< Empty where it cannot be worked out.
    std::string script;
};

/// Each line that may give the variable a value, in which the variable's own earlier value counts as empty.
std::vector<Assignment> assignments_to(const FileTree& files, const std::string& script, std::string_view variable,
                                       Environment environment);

/// A program that a script starts.
struct ScriptStart {
    std::string program;  ///< A path, or a name for PATH.
    std::string place;    ///< "line 3 of /opt/bin/tool".
    std::string directory;
    std::map<std::string, Assignment>
        changed;              ///< The wanted variables that the script has set. An empty one is unset.
    bool is_certain = false;  ///< It is neither in a doubtful branch, nor allowed to fail.
};

struct ScriptRun {
    std::vector<ScriptStart> starts;
    std::string gap;  ///< The first thing that could not be followed, such as "line 3 of /opt/bin/tool uses eval".
};

/// A start is listed only if its program, its directory and all `wanted` variables are known.
ScriptRun follow_shell_script(const FileTree& files, const std::string& script, const Environment& environment,
                              const std::vector<std::string_view>& wanted);

}  // namespace libdoctor
