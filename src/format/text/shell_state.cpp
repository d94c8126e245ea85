#include "format/text/shell_state.h"

#include <algorithm>
#include <utility>

#include "support/text.h"

namespace libdoctor {

ShellValue ShellState::value_of(std::string_view name) const {
    if (name == "PWD") return directory;
    if (const auto found = variables.find(name); found != variables.end()) return found->second.value;
    const bool is_set_by_shell =
        name.empty() || (!is_letter(name[0]) && name[0] != '_') ||
        matches_any(
            name,
            "_ BASH* ZSH_* KSH_* *UID PPID RANDOM SECONDS HOSTNAME HOSTTYPE MACHTYPE OSTYPE OPTARG OPTIND OLDPWD");
    return is_set_by_shell ? std::nullopt : ShellValue("");
}

void ShellState::merge(ShellState other) {
    if (other.flow == Flow::exited) return;
    if (flow == Flow::exited) {
        *this = std::move(other);
        return;
    }
    doubtful_flow =
        std::max({doubtful_flow, other.doubtful_flow, flow == other.flow ? Flow::running : std::max(flow, other.flow)});
    flow = std::min(flow, other.flow);
    if (directory != other.directory) directory.reset();
    for (const auto& [name, variable] : other.variables) variables.try_emplace(name);
    for (auto& [name, variable] : variables) {
        const Variable& theirs = other.variables[name];
        if (variable.value != theirs.value) variable.value.reset();
        if (variable.is_exported != theirs.is_exported) variable.is_exported.reset();
    }
}

}  // namespace libdoctor
