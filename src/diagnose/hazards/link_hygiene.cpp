
#include <map>

#include <fmt/format.h>

#include "diagnose/core/search_paths.h"
#include "diagnose/core/unresolved.h"
#include "diagnose/files/files.h"
#include "diagnose/fixes/proposals.h"
#include "diagnose/hazards/rules.h"
#include "diagnose/hosts/plugins.h"
#include "knowledge/libraries.h"
#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {
namespace {

/// A host supplies its plugins, every program has libc, and some families are split by design.
std::set<std::string_view> unfair_loans(const HazardCase& hazard, ObjectId user, ObjectId lender,
                                        const std::vector<BorrowedSymbol>& borrowed_symbols) {
    const HostKind* host = hazard.context.plugin_of;
    const std::string& lenders_name = hazard.process[lender].name;
    const FileTree& files = hazard.context.files();
    if ((is_part_of_libc(lenders_name) && library_stem(lenders_name) != "libm") || hazard.context.is_preloaded(user) ||
        (host != nullptr && matches_any(base_name(lenders_name), host->libraries)) ||
        split_family_of(files, files.resolved(hazard.process[user].path)) != nullptr)
        return {};
    std::set<std::string_view> names;
    // A recorded version shows that the file was linked to the symbol, which has moved since.
    for (const BorrowedSymbol& borrowed : borrowed_symbols)
        if ((host == nullptr || !matches_any(borrowed.reference->name.text(), host->api)) &&
            hazard.process[user].binary->library_of(*borrowed.reference).empty())
            names.insert(borrowed.reference->name.text());
    return names;
}

/// Whether it is a plugin of a host that supplies more than its patterns tell.
bool has_wide_host(const HazardCase& hazard, ObjectId user) {
    const HostKind* host = user == main_program ? nullptr : recognise_plugin(hazard.process, user);
    return host != nullptr && host->has_irregular_api;
}

/// A plugin may use all that its host has loaded. That a known host has a library is mere luck, though.
bool is_plugin_interface(const HazardCase& hazard, ObjectId user, ObjectId lender) {
    const size_t stage = hazard.process[lender].stage;
    if (stage >= hazard.process[user].stage && !hazard.context.is_inferred) return false;
    if (hazard.context.plugin_of != nullptr && stage == 0) return false;
    return hazard.context.is_inferred || (stage == 0 && hazard.interposition.imports_from(user, main_program));
}

/// The nearest part of the path that exists decides who can put a library there.
bool is_open_to_all(const FileTree& files, std::string directory) {
    for (directory = normalize(directory); directory != "/"; directory = directory_of(directory))
        if (const auto status = files.status(directory))
            return status->type == FileType::directory && status->is_writable_by_all();
    return false;
}

/// In a build tree, CMake ends the path with colons, to keep room for the one that it writes when it installs.
bool is_cmake_padding(const HazardCase& hazard, const SearchEntry& entry) {
    if (entry.owner == no_object || !entry.text.empty()) return false;
    const Object& owner = hazard.process[entry.owner.value()];
    if (!std::ranges::is_sorted(owner.binary->search_entries(), {}, [](std::string_view each) { return each.empty(); }))
        return false;
    for (std::string directory = directory_of(hazard.context.files().resolved(owner.path)); directory.size() > 1;
         directory = directory_of(directory))
        if (hazard.context.files().is_file(join_path(directory, "CMakeCache.txt"))) return true;
    return false;
}

void report_unsafe_path(HazardCase& hazard, const SearchEntry& entry, Cause cause) {
    const bool is_recorded = entry.owner != no_object;
    const std::string list = is_recorded
                                 ? fmt::format("The search path of {}", hazard.context.name(entry.owner.value()))
                                 : std::string(hazard.context.platform().library_path_variable);
    const std::string what = entry.text.empty() ? "an empty entry" : std::string(entry.text);
    Draft& draft = hazard.warn(Code::unsafe_search_path, cause, entry.owner.value_or(hazard.target),
                               fmt::format("{} holds {}, {}", list, what,
                                           cause == Cause::relative ? "which is relative to the working directory"
                                                                    : "where every user may put files"));
    if (entry.owner != hazard.target || is_cmake_padding(hazard, entry)) draft.finding.severity = Severity::note;
    draft.explain(
        cause == Cause::relative
            ? "What loads then depends on where the program is started, and whoever can write there can run code in it."
            : "Anyone on this machine can plant a library there, and so run code in the program.");
    draft.advise(is_recorded ? FixKind::rebuild : FixKind::command,
                 is_recorded ? fmt::format("Relink it without that entry, or with one that starts with {}",
                                           hazard.context.platform().origin_token)
                             : "Take that entry out");
}

}  // namespace

void find_borrowed_symbols(HazardCase& hazard) {
    std::map<std::pair<ObjectId, ObjectId>, std::vector<BorrowedSymbol>> by_pair;
    for (const BorrowedSymbol& borrowed : hazard.interposition.borrowed_symbols())
        if (hazard.concerns_target(borrowed.user) && borrowed.lender != main_program)
            by_pair[{borrowed.user, borrowed.lender}].push_back(borrowed);

    for (const auto& [pair, borrowed_symbols] : by_pair) {
        const auto [user, lender] = pair;
        const std::set<std::string_view> names = unfair_loans(hazard, user, lender, borrowed_symbols);
        if (names.empty()) continue;
        const std::string name = hazard.context.name(user);
        Draft& draft = hazard.warn(Code::underlinked, Cause::borrowed, user,
                                   fmt::format("{} uses {} of {} without being linked to it", name,
                                               mention(*names.begin(), names.size()), hazard.context.name(lender)));
        const MaybeObject bringer = hazard.process[lender].parent;
        draft.explain(fmt::format("It works only because {} happens to load that library.",
                                  bringer == no_object || hazard.context.is_preloaded(lender)
                                      ? "something else"
                                      : hazard.context.name(bringer.value())));
        draft.relate(hazard.process[lender].path, Role::provider);
        hazard.list_symbols(draft, user, {names.begin(), names.end()});
        // The compiler's runtimes do not go away, and a preload is the user's own fix.
        if (user != hazard.target || is_system_runtime(hazard.process[lender].name) ||
            hazard.context.is_preloaded(lender) || has_wide_host(hazard, user) ||
            is_plugin_interface(hazard, user, lender)) {
            draft.finding.severity = Severity::note;
            draft.advise(FixKind::rebuild, fmt::format("Link {} to {}", name, hazard.context.name(lender)));
        } else {
            propose_linking(draft, hazard.context, user, hazard.context.path_of(lender));
            std::erase_if(draft.proposals,
                          [](const Proposal& proposal) { return proposal.fix.kind != FixKind::rebuild; });
        }
    }
}

void find_unused_libraries(HazardCase& hazard) {
    const ObjectId target = hazard.target;

    std::set<ObjectId> lenders;  // The target may link them for its libraries' sake.
    for (const BorrowedSymbol& borrowed : hazard.interposition.borrowed_symbols()) lenders.insert(borrowed.lender);
    for (const ObjectId library : direct_dependencies(hazard.process, target)) {
        if (hazard.interposition.imports_from(target, library) || lenders.contains(library) ||
            is_system_runtime(hazard.process[library].name))
            continue;
        Draft& draft = hazard.warn(Code::unused_library, Cause::none, target,
                                   fmt::format("{} is linked to {}, and uses no symbol of it",
                                               hazard.context.name(target), hazard.process[library].name));
        draft.finding.severity = Severity::note;
        draft.finding.library = hazard.process[library].name;
        draft.relate(hazard.process[library].path, Role::candidate);
        draft.propose(
            {.summary = "Unless it is there for its constructors, or for dlsym, leave it out or link with this",
             .flags = "-Wl,--as-needed"});
    }
}

void find_unsafe_paths(HazardCase& hazard) {
    std::map<std::string, bool> is_open;
    std::set<std::pair<MaybeObject, Cause>> reported;
    for (const SearchEntry& entry : search_entries(hazard.context)) {
        if ((entry.owner != no_object && !hazard.concerns_target(entry.owner.value())) ||
            entry.text.starts_with("$LIB"))
            continue;
        Cause cause = Cause::relative;
        if (entry.text.empty() && hazard.context.runtime().libc == Libc::musl) continue;
        if (is_absolute(entry.directory) || entry.text.starts_with('$') || entry.text.starts_with('@')) {
            const auto [known, is_new] = is_open.try_emplace(entry.directory);
            if (is_new)
                known->second = is_absolute(entry.directory) && hazard.context.launch.has_system_files() &&
                                is_open_to_all(hazard.context.files(), entry.directory);
            if (!known->second) continue;
            cause = Cause::world_writable;
        }
        if (reported.emplace(entry.owner, cause).second) report_unsafe_path(hazard, entry, cause);
    }
}

void find_executable_stacks(HazardCase& hazard) {
    for (const ObjectId id : hazard.members) {
        if (!hazard.process[id].wants_executable_stack || !hazard.concerns_target(id)) continue;
        Draft& draft = hazard.warn(
            Code::not_loadable, Cause::executable_stack, id,
            fmt::format("{} asks for an executable stack. It loads here, but dlopen refuses that from glibc 2.41",
                        hazard.context.name(id)));
        draft.finding.severity = Severity::note;
        draft.propose({.summary = "Relink it with this", .flags = "-Wl,-z,noexecstack"});
    }
}

void find_duplicate_rpaths(HazardCase& hazard) {
    for (const ObjectId id : hazard.members) {
        const std::string_view entry = first_repeat(hazard.process[id].binary->search_entries());
        if (entry.empty() || !hazard.concerns_target(id)) continue;
        hazard.drafts.push_back(duplicate_rpath(hazard.context, hazard.process[id].path, entry));
        hazard.drafts.back().finding.severity = Severity::warning;
    }
}

}  // namespace libdoctor
