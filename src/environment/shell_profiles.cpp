#include "environment/shell_profiles.h"

#include <fmt/format.h>

#include "format/text/shell_script.h"
#include "support/paths.h"
#include "support/text.h"
#include "system/machine.h"

namespace libdoctor {

std::string where_set(const FileTree& files, const Environment& environment, std::string_view variable,
                      std::string_view entry) {
    const auto value = [&](const char* name) { return std::string(value_of(environment, name)); };
    std::vector<std::string> patterns;
    if (is_absolute(value("CONDA_PREFIX"))) patterns.push_back(value("CONDA_PREFIX") + "/etc/conda/activate.d/*.sh");
    if (is_absolute(value("VIRTUAL_ENV"))) patterns.push_back(value("VIRTUAL_ENV") + "/bin/activate");
    for (const char* name : {".bashrc", ".bash_profile", ".profile", ".zshrc", ".zshenv", ".zprofile"})
        if (is_absolute(value("HOME"))) patterns.push_back(join_path(value("HOME"), name));
    append(patterns, {"/etc/profile.d/*.sh", "/etc/profile", "/etc/bash.bashrc", "/etc/environment"});

    for (const std::string& pattern : patterns)
        for (const std::string& path : files.glob(pattern))
            for (const Assignment& each : assignments_to(files, path, variable, environment))
                if (contains(split(each.value, ":"), entry)) return fmt::format("line {} of {}", each.line, path);
    return {};
}

}  // namespace libdoctor
