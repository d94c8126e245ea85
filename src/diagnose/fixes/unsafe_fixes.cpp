#include "diagnose/fixes/unsafe_fixes.h"

#include <fmt/format.h>

#include "diagnose/nearby/nearby_files.h"
#include "environment/prefixes.h"
#include "knowledge/libraries.h"
#include "support/escape.h"

namespace libdoctor {
namespace {

bool is_systems_own(const Context& context, const std::string& path) {
    if (is_part_of_libc(path) || library_stem(path) == "libstdc++") return true;
    const InstalledPackage* owner = context.packages.owner_of(path);
    if (owner != nullptr) return owner->is_of_system();
    // The records may be of a kind that is not read.
    return context.files().status(path) &&
           matches_any(context.files().resolved(path), "/lib/* /lib64/* /usr/lib/* /usr/lib64/*");
}

bool links_to_other_soname(const Context& context, const Proposal& proposal) {
    if (!has_part(proposal.as_name, ".so.")) return false;
    const BinaryPointer library = context.usable_library(proposal.brings);
    return library && !library->soname().empty() && !proposal.as_name.starts_with(base_name(library->soname()));
}

/// The entry of a search path that is an environment's whole lib, and was not there before. Else empty.
std::string added_environment_lib(const Context& context, std::string_view list) {
    const std::string_view variable = context.platform().library_path_variable;
    for (const std::string_view entry : context.platform().entries_of(list))
        if (base_name(entry) == "lib" && is_environment(context.files(), directory_of(entry)) &&
            !contains(context.platform().entries_of(context.variable(variable)), entry))
            return std::string(entry);
    return {};
}

void confine_to_one_command(const Context& context, const std::string& directory, Fix& fix) {
    std::vector<std::string> shadowed;
    for (const DirectoryEntry& entry : context.files().list(directory).or_empty())
        if (has_part(entry.name, ".so.") && !context.runtime().cache.entries_named(entry.name).empty())
            shadowed.push_back(entry.name);
    fix.command = context.launch.program.empty() ? "" : fix.prefix + " " + shell_path(context.launch.program);
    fix.details.push_back(
        shadowed.empty()
            ? "Do not export it: every other program would then get that environment's libraries too."
            : fmt::format("Do not export it: it also hides the system's {}, which can break ssh, git and curl.",
                          listed(shadowed)));
}

void send_to_setter(const std::string& variable, const std::string& setter, Fix& fix) {
    const std::string value = fix.env.at(variable);
    fix = {.kind = FixKind::command,
           .summary = value.empty() ? fmt::format("Stop setting {} in {}", variable, setter)
                                    : fmt::format("In {}, set {} to {}", setter, variable, value),
           .details = {"The variable is set there, so changing it in your shell may have no effect."}};
}

}  // namespace

bool is_off_limits(const Context& context, const std::string& path) {
    const FileTree& files = context.files();
    const Process& process = context.process;
    if (matches_any(base_name(path), "*.bak *.orig *.orig.? *.old *.disabled *~ orig.*")) return true;
    const std::string lender = environment_of(files, directory_of(path));
    if (lender.empty()) return false;
    bool has_home = false;
    for (const MaybeObject id : {context.target(), MaybeObject(main_program)}) {
        if (id == no_object || process.objects.empty() || process[id.value()].path.empty()) continue;
        const std::string& own = process[id.value()].path;
        // A virtual environment also has the libraries of the one that it was made from.
        for (const std::string& home : {environment_of(files, own), environment_of(files, files.resolved(own))}) {
            if (files.is_same_file(home, lender)) return false;
            has_home = has_home || !home.empty();
        }
        has_home = has_home || (id == context.target() &&
                                matches_any(own, "/usr/bin/* /usr/sbin/* /usr/lib* /bin/* /sbin/* /lib*"));
    }
    return has_home && !context.nearby.was_named(directory_of(path));
}

bool is_harmless(const Context& context, const Proposal& proposal) {
    if (!proposal.replaces.empty() && is_systems_own(context, proposal.replaces)) return false;
    return proposal.brings.empty() ||
           (!is_off_limits(context, proposal.brings) && !links_to_other_soname(context, proposal));
}

void spell_out_environment(const Context& context, const Proposal& proposal, const Environment& after, Fix& fix) {
    Environment changes = after;
    std::erase_if(changes, [&](const auto& entry) { return entry.second == context.variable(entry.first); });
    for (const auto& [variable, value] : *context.launch.environment)
        if (!after.contains(variable)) changes[variable] = "";
    for (const auto& [variable, value] : changes) {
        fix.env[variable] = value;
        if (!fix.command.empty()) fix.command += "; ";
        fix.command += value.empty() ? "unset " + variable : fmt::format("export {}={}", variable, shell_word(value));
        if (proposal.remedy == Remedy::workaround)
            fix.prefix += fmt::format("{}{}={}", fix.prefix.empty() ? "" : " ", variable, shell_word(value));
    }
    for (const auto& [variable, setter] : context.launch.set_by)
        if (fix.env.contains(variable)) return send_to_setter(variable, setter, fix);
    const std::string directory =
        added_environment_lib(context, value_of(fix.env, context.platform().library_path_variable));
    if (!directory.empty() && !fix.prefix.empty()) confine_to_one_command(context, directory, fix);
}

}  // namespace libdoctor
