#include "jobs/check/scripts.h"

#include <fmt/format.h>

#include "environment/node_imports.h"
#include "environment/node_modules.h"
#include "environment/version_managers.h"
#include "format/text/script.h"
#include "jobs/check/imports.h"
#include "jobs/check/node_packages.h"
#include "judge/shebang.h"
#include "libdoctor/error.h"
#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {
namespace {

bool is_declared(const FileTree& files, const std::string& package, std::string folder) {
    while (!files.is_file(folder + "/package.json") && directory_of(folder) != folder) folder = directory_of(folder);
    return contains(read_node_manifest(files, folder).dependencies, package);
}

ImportPlan plan_node_script(Session& session, const std::string& node, const std::string& script) {
    const FileTree& files = *session.sysroot.files();
    const NodeImports imports = node_imports_of(files, script);
    ImportPlan plan{.language = "Node.js", .interpreter = node};
    if (imports.is_cut_short) plan.unseen = "It reaches too many scripts to follow";
    for (const std::string& addon : imports.addons) plan.parts[addon] = Need::always;
    for (const auto& [package, from] : imports.packages) {
        if (std::optional<ImportPlan> its = plan_node_import(session, package, from)) {
            plan.parts.merge(its->parts);
            for (const InstalledPackage* each : its->packages) add_once(plan.packages, each);
            append(plan.faults, std::move(its->faults));
        } else if (is_declared(files, package, from)) {
            plan.faults.push_back({.code = Code::library_not_found,
                                   .cause = Cause::absent,
                                   .file = script,
                                   .library = package,
                                   .message = fmt::format("package.json lists {}, which is not installed", package),
                                   .fixes = {{FixKind::install, "Install the project's packages"}},
                                   .headline = package + " is not installed"});
        }
    }
    return plan;
}

}  // namespace

std::optional<ImportPlan> plan_script(Session& session, const std::string& word) {
    const FileTree& files = *session.sysroot.files();
    const Environment& environment = session.settings.environment;
    const std::string path = files.tidy(session.sysroot.inside(word).value_or(word));
    const std::string start = files.is_file(path) ? files.read_start(path, 8).or_empty() : "\x7f";
    const bool has_line = start.starts_with("#!");
    if (!has_line && (format_of(start) || !files.is_file(path))) return std::nullopt;
    std::string interpreter;
    if (has_line && session.settings.host.empty() && files.status(path)->is_executable()) {
        const ScriptEnd end = follow_script(session.loader, session.base, path);
        if (end.failure) return std::nullopt;
        interpreter = end.program;
        // A shim is a shell script, which hides the program that the line asks for.
        if (const auto line = read_script_line(files.read_start(path, 256).or_empty());
            line && !command_behind_env(*line).empty())
            interpreter = find_real_program(files, environment, command_behind_env(*line));
    }
    const std::string_view name = base_name(interpreter);
    if (name.starts_with("python") || (interpreter.empty() && path.ends_with(".py"))) {
        if (interpreter.empty()) interpreter = active_python(session.settings, session.sysroot);
        if (!files.is_file(interpreter))
            throw Error(fmt::format("no Python was found for {}. Name one with --host", word));
        return plan_python_script(session, files.absolute(interpreter), files.resolved(path));
    }
    if (name != "node" && !(interpreter.empty() && matches_any(path, "*.js *.mjs *.cjs"))) return std::nullopt;
    return plan_node_script(session, interpreter.empty() ? find_real_program(files, environment, "node") : interpreter,
                            path);
}

}  // namespace libdoctor
