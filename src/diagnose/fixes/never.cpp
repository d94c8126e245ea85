#include "diagnose/fixes/never.h"

#include <fmt/format.h>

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
    for (const std::string_view entry : split_words(list, ":"))
        if (base_name(entry) == "lib" && is_environment(context.files(), directory_of(entry)) &&
            !contains(split(context.variable(variable), ":"), entry))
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
           .details = {"It is set there on the way to the program, so an export in your shell may cure nothing."}};
}

}  // namespace

bool is_harmless(const Context& context, const Proposal& proposal) {
    if (!proposal.replaces.empty() && is_systems_own(context, proposal.replaces)) return false;
    return proposal.brings.empty() ||
           (!context.is_off_limits(proposal.brings) && !links_to_other_soname(context, proposal));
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
