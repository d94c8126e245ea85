#include "diagnose/remedies.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "diagnose/dyld_advice.h"
#include "support/escape.h"
#include "support/paths.h"
#include "support/text.h"
#include "system/layered_tree.h"

namespace libdoctor {
namespace {

std::vector<std::string_view> entries_without(std::string_view list, std::string_view unwanted) {
    if (list.empty()) return {};
    std::vector<std::string_view> entries = split(list, ":");
    std::erase(entries, unwanted);
    return entries;
}

}  // namespace

Change prepend_to(std::string variable, std::string entry) {
    return [variable = std::move(variable), entry = std::move(entry)](Launch& launch) {
        std::string& list = launch.environment[variable];
        std::vector<std::string_view> entries = entries_without(list, entry);
        entries.insert(entries.begin(), entry);
        list = fmt::to_string(fmt::join(entries, ":"));
    };
}

Change remove_from(std::string variable, std::string entry) {
    return [variable = std::move(variable), entry = std::move(entry)](Launch& launch) {
        std::string& list = launch.environment[variable];
        list = fmt::to_string(fmt::join(entries_without(list, entry), ":"));
    };
}

Change remove_from_library_path(std::string entry) {
    return [entry = std::move(entry)](Launch& launch) {
        remove_from(std::string(launch.library_path_variable()), entry)(launch);
    };
}

void propose_library_path(Draft& draft, const std::string& directory, std::string summary) {
    draft.propose({FixKind::environment, std::move(summary)}, [directory](Launch& launch) {
        const size_t framework = (directory + "/").rfind(".framework/");
        if (launch.is_macos() && framework != std::string::npos)
            prepend_to("DYLD_FRAMEWORK_PATH", directory_of(directory.substr(0, framework)))(launch);
        else
            prepend_to(std::string(launch.library_path_variable()), directory)(launch);
    });
}

void propose_preload(Draft& draft, const std::string& library, const std::string& summary) {
    draft.propose({FixKind::environment, summary}, [library](Launch& launch) {
        // LD_PRELOAD has no way to hold a space, but LD_LIBRARY_PATH has.
        const bool goes_by_name = has_part(library, " ") && !launch.is_macos();
        if (goes_by_name) prepend_to("LD_LIBRARY_PATH", directory_of(library))(launch);
        prepend_to(std::string(launch.preload_variable()),
                   goes_by_name ? std::string(base_name(library)) : library)(launch);
    });
}

void propose_link(Draft& draft, const Inquiry& inquiry, const std::string& link, const std::string& target) {
    const std::string place = inquiry.files().tidy(link);
    const bool replaces = static_cast<bool>(inquiry.files().link_status(place));
    draft.propose(
        {.kind = FixKind::command,
         .summary = replaces ? "Make the link again" : "Make the missing link",
         .command = fmt::format("ln -s{} {} {}", replaces ? "fn" : "", shell_path(target), shell_path(place))},
        [place, target](Launch& launch) {
            const auto changed = std::make_shared<LayeredTree>(launch.files);
            changed->add_link(place, target);
            launch.files = changed;
        });
}

void propose_run_path(Draft& draft, const Inquiry& inquiry, ObjectId requester, const std::string& directory) {
    if (inquiry.process[requester].path.empty()) return;
    const bool trusts_origin = !inquiry.process.secure || requester != main_program || inquiry.launch.is_macos();
    const std::string entry =
        trusts_origin ? run_path_entry(inquiry.launch, inquiry.process[requester].origin, directory) : directory;
    if (inquiry.launch.is_macos())
        advise_install_name_tool(draft, "Or add the directory to its LC_RPATHs", "-add_rpath " + shell_word(entry),
                                 inquiry.where(requester));
    draft.propose(
        {.kind = FixKind::rebuild,
         .summary = fmt::format("For good, link {} again with that directory recorded in it", inquiry.name(requester)),
         .flags = "-Wl,-rpath," + shell_word(entry)});
}

void propose_mending(Draft& draft, const Inquiry& inquiry, Repair repair) {
    if (inquiry.target() == no_object || draft.repair) return;
    std::string command = "libdoctor fix " + shell_path(inquiry.where(inquiry.target())) + " --in-place";
    if (!repair.directory.empty() && inquiry.surroundings.was_named(repair.directory))
        command += " --search " + shell_path(repair.directory);
    if (!inquiry.launch.opens.empty() && !inquiry.launch.program.empty())
        command += " --host " + shell_path(inquiry.launch.program);
    if (!inquiry.launch.in_root)
        draft.advise(FixKind::command, "Without the source, mend the file itself. A backup is kept",
                     std::move(command));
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
    return together ? join_path(launch.origin_word(), way) : directory;
}

}  // namespace libdoctor
