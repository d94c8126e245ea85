// The files are healthy, and a variable leads the loader astray.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "diagnose/advice/rules.h"
#include "diagnose/core/unresolved.h"
#include "diagnose/fixes/proposals.h"
#include "environment/shell_profiles.h"
#include "knowledge/libraries.h"
#include "knowledge/variables.h"
#include "support/escape.h"

namespace libdoctor {
namespace {

Change removal_of(const std::string& variable, const std::vector<std::string>& entries) {
    return [variable, entries](Launch& launch) {
        for (const std::string& entry : entries) remove_from(variable, entry)(launch);
    };
}

/// Tries each entry that the loader made use of, and then all of them.
std::optional<StrayEntries> find_stray_entries(const Context& context) {
    constexpr size_t most_tried_alone = 4;
    std::vector<std::string> directories;
    std::vector<std::string> preloads;
    for (const Request& request : context.process.requests) {
        if (request.object != no_object && (request.purpose == Purpose::preload || request.purpose == Purpose::insert))
            add_once(preloads, request.name);
        for (const Attempt& attempt : request.attempts)
            if ((attempt.via == Via::library_path || attempt.via == Via::dyld_path) &&
                (attempt.outcome == Outcome::taken || attempt.outcome == Outcome::refused))
                add_once(directories, attempt.entry);
    }
    const Platform& platform = context.platform();
    for (const auto& [variable, used] :
         {std::pair(platform.preload_variable, &preloads), {platform.library_path_variable, &directories}}) {
        std::vector<std::vector<std::string>> choices;
        for (size_t i = 0; i < std::min(used->size(), most_tried_alone); ++i) choices.push_back({(*used)[i]});
        if (used->size() > 1) choices.push_back(*used);
        for (std::vector<std::string>& entries : choices) {
            Launch launch = context.launch;
            removal_of(std::string(variable), entries)(launch);
            Process without = context.loader.load(launch);
            const MaybeObject target = target_of(launch, without);
            const bool is_same_target = target != no_object && context.target() != no_object &&
                                        without[target.value()].file == context.process[context.target().value()].file;
            if (is_same_target && loads(without))
                return StrayEntries{std::string(variable), std::move(entries), std::move(without)};
        }
    }
    return std::nullopt;
}

/// "libssl.so.3 from /env/lib, in place of the one in /lib". One that the finding names is preferred.
std::string replacement_in(const AdviceCase& advice, const Process& without) {
    const Context& context = advice.context;
    std::string found;
    for (const Object& object : context.process.objects) {
        const auto rightful = std::ranges::find(without.objects, object.name, &Object::name);
        if (object.path.empty() || rightful == without.objects.end() || rightful->file == object.file) continue;
        if (found.empty() || object.path == advice.finding().file ||
            std::ranges::count(advice.finding().related, object.path, &RelatedFile::path) > 0)
            found = fmt::format("{} from {}, instead of the one in {}", base_name(object.name),
                                directory_of(context.files().tidy(object.path)),
                                directory_of(context.files().tidy(rightful->path)));
    }
    return found;
}

void say_where_set(Fix& fix, const Context& context, const std::string& variable, const std::string& entry) {
    if (context.launch.set_by.contains(variable)) return;
    if (const std::string place = where_set(context.files(), *context.launch.environment, variable, entry);
        !place.empty())
        fix.details.push_back(fmt::format("It is set in {}. Change it there to make the fix permanent.", place));
}

/// A part of glibc that does not lie with the loader in use.
MaybeObject foreign_piece(const Context& context) {
    const FileTree& files = context.files();
    const std::string home = directory_of(files.resolved(context.runtime().interpreter));
    const auto is_at_home = [&](const std::string& directory) {
        return directory == home ||
               std::ranges::any_of(context.runtime().default_directories,
                                   [&](const std::string& usual) { return files.is_same_file(usual, directory); });
    };
    for (ObjectId id = 0; id < context.process.objects.size(); ++id)
        if (const Object& object = context.process[id]; is_part_of_libc(object.name) && !object.path.empty() &&
                                                        !is_at_home(directory_of(files.resolved(object.path))))
            return id;
    return no_object;
}

void blame_module_variable(AdviceCase& advice, const std::string& module) {
    const Context& context = advice.context;
    for (const auto& [variable, value] : *context.launch.environment) {
        if (!is_module_path_variable(variable)) continue;
        for (const std::string_view entry : split_words(value, context.platform().list_separator)) {
            if (!is_absolute(entry) || !is_within(module, normalize(entry))) continue;
            advice.draft.explain(fmt::format("{} makes the program load {}, which depends on it.", variable, module));
            if (has_part(module, "/snap/") || has_part(module, "/.mount_"))
                advice.draft.explain(
                    "A snap or an AppImage sets that for itself, and a terminal inside it passes it on.");
            Fix& fix = advice.offer({FixKind::environment, fmt::format("Unset {}", variable), "unset " + variable});
            fix.env[variable] = "";
            return say_where_set(fix, context, variable, std::string(entry));
        }
    }
}

}  // namespace

void blame_two_glibcs(AdviceCase& advice) {
    const Context& context = advice.context;
    const Finding& finding = advice.finding();
    const bool is_private = std::ranges::count(finding.symbols, "GLIBC_PRIVATE", &SymbolNeed::version) > 0;
    if (!is_private && !(is_mismatch(finding) && is_part_of_libc(finding.file))) return;
    const MaybeObject piece = foreign_piece(context);
    if (piece == no_object) return;

    advice.lead("parts of two different glibcs are loaded",
                fmt::format("{} belongs to another glibc than the loader {}, and the parts of glibc only work together",
                            context.shown(piece.value()), context.runtime().interpreter));
    advice.draft.proposals.clear();
    const ObjectId bringer = context.process[piece.value()].parent.value_or(main_program);
    if (const Attempt* attempt = context.process.attempt_for(piece.value());
        attempt != nullptr && attempt->owner != no_object)
        advice.draft.explain(fmt::format("The search path of {} leads to it.", context.name(attempt->owner.value())));
    advice.draft.advise(FixKind::command,
                        fmt::format("Remove {} from the search path, or start the program with that glibc's own loader",
                                    directory_of(context.path_of(piece.value()))));
    if (const std::vector<ObjectId> chain = chain_to(context.process, bringer);
        !context.launch.opens.empty() && !chain.empty())
        blame_module_variable(advice, context.path_of(chain[0]));
}

void blame_stray_entry(AdviceCase& advice) {
    const Context& context = advice.context;
    // A library that is faulty in itself is not mended by using another, if its user has just built it.
    const bool is_installed_program =
        context.packages.installed_owner_of(context.process[main_program].path) != nullptr &&
        context.launch.opens.empty();
    if (!is_mismatch(advice.finding()) && !is_installed_program && advice.user == nullptr) return;
    const auto& stray = advice.shared.stray_entries.get([&] { return find_stray_entries(context); });
    if (!stray) return;
    const std::string replacement = replacement_in(advice, stray->without);
    advice.lead(stray->variable + " selects an incompatible library",
                replacement.empty() ? fmt::format("It loads without {} in {}", listed(stray->entries), stray->variable)
                                    : fmt::format("{} makes the loader use {}", stray->variable, replacement));
    Proposal undo{{FixKind::environment, fmt::format("Remove {} from {}", listed(stray->entries), stray->variable)},
                  removal_of(stray->variable, stray->entries)};
    say_where_set(undo.fix, context, stray->variable, stray->entries[0]);
    // The files are not at fault, unless the one that lacks something came by that entry.
    if (std::ranges::count(stray->without.objects, advice.finding().file, &Object::path) > 0 || advice.user != nullptr)
        advice.draft.proposals.clear();
    advice.draft.proposals.insert(advice.draft.proposals.begin(), std::move(undo));
    ++advice.offered;
}

// The environment that the entry leads into may be healthy for its own Python, so it is left alone.
void blame_python_path(AdviceCase& advice) {
    const Context& context = advice.context;
    const FileTree& files = context.files();
    const std::string& python = context.launch.program;
    if (context.launch.opens.empty() || !base_name(python).starts_with("python")) return;
    const std::string module = files.resolved(context.launch.opens.back().library);
    const std::string_view list = context.variable("PYTHONPATH");
    for (const std::string_view entry : split_words(list, context.platform().list_separator)) {
        const std::string folder = files.resolved(std::string(entry));
        const std::string prefix = folder.substr(0, folder.rfind("/lib"));
        if (!is_within(module, folder) || !matches_any(folder, "*/lib*/python*-packages") ||
            is_within(files.resolved(directory_of(python)), prefix == "/usr/local" ? "/usr" : prefix))
            continue;
        // Packages that were merely unpacked there have no other Python, and lack a library for any.
        if (is_absence(advice.finding()) && files.glob(prefix + "/bin/python*").empty()) continue;
        advice.lead("PYTHONPATH points into another environment",
                    fmt::format("PYTHONPATH makes {} import from {}, which belongs to another Python", python, folder));
        std::vector<std::string_view> rest = context.platform().entries_of(list);
        std::erase(rest, entry);
        const std::string value = context.platform().list_of(rest);
        advice.draft.proposals.clear();
        Fix& fix =
            advice.offer({.kind = FixKind::environment,
                          .summary = fmt::format("Remove {} from PYTHONPATH", entry),
                          .command = value.empty() ? "unset PYTHONPATH" : "export PYTHONPATH=" + shell_word(value),
                          .details = {"If this Python then lacks the package, install it for this Python."},
                          .env = {{"PYTHONPATH", value}}});
        return say_where_set(fix, context, "PYTHONPATH", std::string(entry));
    }
}

}  // namespace libdoctor
