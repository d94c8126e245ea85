#include "diagnose/fixes/proposals.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "diagnose/nearby/nearby_files.h"
#include "support/escape.h"
#include "support/paths.h"
#include "support/text.h"
#include "system/layered_tree.h"

namespace libdoctor {
namespace {

std::vector<std::string_view> entries_without(const Platform& platform, std::string_view list,
                                              std::string_view unwanted) {
    std::vector<std::string_view> entries = platform.entries_of(list);
    std::erase(entries, unwanted);
    return entries;
}

}  // namespace

Change prepend_to(std::string variable, std::string entry) {
    return [variable = std::move(variable), entry = std::move(entry)](Launch& launch) {
        std::string& list = launch.environment.edit()[variable];
        std::vector<std::string_view> entries = entries_without(launch.platform(), list, entry);
        entries.insert(entries.begin(), entry);
        list = launch.platform().list_of(entries);
    };
}

Change remove_from(std::string variable, std::string entry) {
    return [variable = std::move(variable), entry = std::move(entry)](Launch& launch) {
        std::string& list = launch.environment.edit()[variable];
        list = launch.platform().list_of(entries_without(launch.platform(), list, entry));
    };
}

Change remove_from_library_path(std::string entry) {
    return [entry = std::move(entry)](Launch& launch) {
        remove_from(std::string(launch.platform().library_path_variable), entry)(launch);
    };
}

void propose_library_path(Draft& draft, const std::string& directory, std::string summary) {
    draft.propose({FixKind::environment, std::move(summary)}, [directory](Launch& launch) {
        const size_t framework = (directory + "/").rfind(".framework/");
        const std::string_view variable = launch.platform().framework_path_variable;
        if (!variable.empty() && framework != std::string::npos)
            prepend_to(std::string(variable), directory_of(directory.substr(0, framework)))(launch);
        else
            prepend_to(std::string(launch.platform().library_path_variable), directory)(launch);
    });
    draft.proposals.back().remedy = Remedy::workaround;
    draft.proposals.back().brings = directory + "/.";
}

void propose_preload(Draft& draft, const std::string& library, const std::string& summary) {
    draft.propose({FixKind::environment, summary}, [library](Launch& launch) {
        // LD_PRELOAD has no way to hold a space, but LD_LIBRARY_PATH has.
        const bool goes_by_name = has_part(library, " ") && has_part(launch.platform().preload_separators, " ");
        if (goes_by_name)
            prepend_to(std::string(launch.platform().library_path_variable), directory_of(library))(launch);
        prepend_to(std::string(launch.platform().preload_variable),
                   goes_by_name ? std::string(base_name(library)) : library)(launch);
    });
    draft.proposals.back().remedy = Remedy::workaround;
    draft.proposals.back().brings = library;
}

void propose_link(Draft& draft, const Context& context, const std::string& link, const std::string& target) {
    const std::string place = context.files().tidy(link);
    const bool replaces = static_cast<bool>(context.files().link_status(place));
    draft.propose(
        {.kind = FixKind::command,
         .summary = replaces ? "Recreate the link" : "Create the missing link",
         .command = fmt::format("ln -s{} {} {}", replaces ? "fn" : "", shell_path(target), shell_path(place))},
        [place, target](Launch& launch) {
            const auto changed = std::make_shared<LayeredTree>(launch.files);
            changed->add_link(place, target);
            launch.files = changed;
        });
    Proposal& proposal = draft.proposals.back();
    proposal.path = proposal.replaces = place;
    proposal.brings = join_path(directory_of(place), target);
    proposal.as_name = base_name(place);
}

void propose_run_path(Draft& draft, const Context& context, ObjectId requester, const std::string& directory) {
    if (context.process[requester].path.empty()) return;
    const bool trusts_origin =
        !context.process.secure || requester != main_program || !context.platform().distrusts_origin;
    const std::string entry = trusts_origin ? run_path_entry(context, requester, directory) : directory;
    if (context.platform().has_install_names)
        advise_install_name_tool(draft, "Add the directory to its LC_RPATHs", "-add_rpath " + shell_word(entry),
                                 context.path_of(requester));
    draft.propose({.kind = FixKind::rebuild,
                   .summary = fmt::format("Relink {} with an rpath", context.name(requester)),
                   .flags = "-Wl,-rpath," + shell_word(context.shown(entry))});
    draft.proposals.back().brings = directory + "/.";
}

void propose_editing(Draft& draft, const Context& context, Repair repair) {
    if (context.target() == no_object || draft.repair) return;
    std::string command = "libdoctor fix " + shell_path(context.path_of(context.target().value())) + " --in-place";
    if (!repair.directory.empty() && context.nearby.was_named(repair.directory))
        command += " --search " + shell_path(repair.directory);
    if (!context.launch.opens.empty() && !context.launch.program.empty())
        command += " --host " + shell_path(context.launch.program);
    if (!context.launch.in_root && !context.archive.is_archive())
        draft.proposals.push_back(
            {.fix = {FixKind::command, "If you cannot rebuild it, edit the file. A backup is kept", std::move(command)},
             .remedy = Remedy::edit,
             .brings = repair.directory.empty() ? "" : repair.directory + "/.",
             .replaces = context.path_of(context.target().value())});
    draft.repair = std::move(repair);
}

std::string run_path_entry(const Launch& launch, const std::string& origin, const std::string& directory) {
    const FileTree& files = *launch.files;
    constexpr size_t farthest_climb = 3;
    const std::string from = files.resolved(origin);
    const std::string way = relative_path(from, files.resolved(directory));
    const auto climb = static_cast<size_t>(std::ranges::count(split_words(way, "/"), ".."));
    // Files that share no more than /usr or /opt were installed apart, and will not move together.
    const size_t shared_depth = split_words(from, "/").size() - climb;
    const bool together = climb == 0 || (climb <= farthest_climb && shared_depth >= 2);
    return together ? join_path(launch.platform().origin_token, way) : directory;
}

std::string run_path_entry(const Context& context, ObjectId user, const std::string& directory) {
    const std::string& origin = context.process[user].origin;
    // All of an archive moves together.
    if (context.archive.holds(origin) && context.archive.holds(directory))
        return join_path(context.platform().origin_token, relative_path(normalize(origin), normalize(directory)));
    return run_path_entry(context.launch, origin, directory);
}

std::string signing_command(const std::string& path) { return "codesign --force --sign - " + shell_path(path); }

void advise_install_name_tool(Draft& draft, std::string summary, const std::string& options, const std::string& path) {
    draft.advise_on(path, std::move(summary),
                    fmt::format("install_name_tool {} {} && {}", options, shell_path(path), signing_command(path)));
}

}  // namespace libdoctor
