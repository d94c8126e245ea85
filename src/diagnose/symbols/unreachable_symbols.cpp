#include <set>
#include <unordered_map>
#include <unordered_set>

#include <fmt/format.h>

#include "diagnose/fixes/proposals.h"
#include "diagnose/symbols/rules.h"
#include "diagnose/symbols/shadowed_copy.h"
#include "format/static_archive.h"
#include "knowledge/libraries.h"
#include "support/escape.h"
#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {
namespace {

std::unordered_set<std::string_view> names_of(const OpenSymbols& symbols) {
    std::unordered_set<std::string_view> names;
    for (const OpenSymbol& symbol : symbols) names.insert(symbol.name());
    return names;
}

void report_unexported(SymbolCase& symbols, ObjectId owner, const OpenSymbols& found, bool is_local) {
    const std::string name = symbols.context.name(owner);
    Draft& draft = symbols.report(Cause::not_exported, found,
                                  fmt::format("{} uses {}, which {} has but does not export", symbols.name(),
                                              mention(found), owner == symbols.id ? "it" : name));
    draft.relate(symbols.context.process[owner].path, owner == main_program ? Role::host : Role::candidate);
    if (owner == main_program && !is_local) {
        draft.explain("A program offers its symbols to plugins only if it is linked with -rdynamic.");
        return draft.propose({.summary = fmt::format("Relink {} with this", name),
                              .flags = "-rdynamic",
                              .details = {"In CMake: set the target's ENABLE_EXPORTS property."}});
    }
    draft.explain("It is local there: static, or hidden by -fvisibility=hidden, --exclude-libs or a version script.");
    draft.propose({.summary = fmt::format("Export {} from {}: drop static, mark the declaration with "
                                          "__attribute__((visibility(\"default\"))), and list it in any version script",
                                          pronoun(found), name),
                   .flags = owner == main_program ? "-rdynamic" : ""});
    if (owner != symbols.id) draft.advise(FixKind::rebuild, fmt::format("Use only the public interface of {}", name));
}

Draft& report_move(SymbolCase& symbols, const OpenSymbols& moved, ObjectId holder, std::string why_it_matters) {
    const std::string_view recorded = symbols.binary().library_of(*moved[0].reference);
    Draft& draft = symbols.report(Cause::removed, moved,
                                  fmt::format("{} expects {} in {}, but it is now in {}", symbols.name(),
                                              mention(moved), base_name(recorded), symbols.context.name(holder)));
    draft.finding.library = recorded;
    draft.explain(std::move(why_it_matters));
    draft.relate(symbols.context.process[holder].path, Role::provider);
    draft.advise(FixKind::rebuild, fmt::format("Relink {} against the libraries as they are now", symbols.name()));
    return draft;
}

}  // namespace

void blame_moved_symbols(SymbolCase& symbols) {
    for (const ObjectId other : symbols.suspects()) {
        const Object& holder = symbols.context.process[other];
        const OpenSymbols found = take(symbols.open, [&](const OpenSymbol& symbol) {
            const std::string_view recorded = symbols.binary().library_of(*symbol.reference);
            return !recorded.empty() && recorded != holder.name && other != symbols.id &&
                   holder.binary->has_export(symbol.reference->name);
        });
        if (found.empty()) continue;
        Draft& draft = report_move(
            symbols, found, other,
            "dyld asks only the library in which the linker found a symbol, even if another that is loaded has it.");
        draft.propose(
            {.summary = fmt::format("Link {} so that it re-exports the other", base_name(draft.finding.library)),
             .flags = "-Wl,-reexport_library," + shell_word(symbols.context.shown(other))});
    }
}

void blame_early_stop(SymbolCase& symbols) {
    if (symbols.context.runtime().features.lets_symbols_move || symbols.context.runtime().libc != Libc::glibc) return;
    const Process& process = symbols.context.process;
    for (const ObjectId other : process.stages.at(process[symbols.id].stage).scope) {
        const OpenSymbols found = take(symbols.open, [&](const OpenSymbol& symbol) {
            return !symbols.binary().library_of(*symbol.reference).empty() &&
                   symbols.is_met_by(symbol, *process[other].binary);
        });
        if (found.empty()) continue;
        Draft& draft = report_move(
            symbols, found, other,
            "Before 2.30, glibc looks for a versioned symbol only in the library in which the linker found it.");
        propose_preload(draft, symbols.context.path_of(other),
                        "As a workaround, preload the library that defines the symbols");
    }
}

void blame_local_scope(SymbolCase& symbols) {
    const Process& process = symbols.context.process;
    const size_t stage = process[symbols.id].stage;
    for (ObjectId other = 0; other < process.objects.size(); ++other) {
        if (process[other].stage == 0 || process[other].stage >= stage || contains(process.stages[stage].scope, other))
            continue;
        const OpenSymbols found =
            take(symbols.open, [&](auto& symbol) { return symbols.is_met_by(symbol, *process[other].binary); });
        if (found.empty()) continue;

        const std::string opened =
            symbols.context.name(process.requests[process.stages[process[other].stage].request.value()].object.value());
        Draft& draft = symbols.report(Cause::local_scope, found,
                                      fmt::format("{} uses {} of {}, which is loaded but not visible to it",
                                                  symbols.name(), mention(found), symbols.context.name(other)));
        draft.explain(fmt::format(
            "{} was opened with RTLD_LOCAL, so other libraries cannot use its symbols or those of its dependencies.",
            opened));
        draft.relate(process[other].path, Role::provider);
        propose_linking(draft, symbols.context, symbols.id, symbols.context.path_of(other));
        draft.advise(FixKind::rebuild, fmt::format("Make the program open {} with RTLD_GLOBAL", opened));
    }
}

void blame_losing_copy(SymbolCase& symbols) {
    for (const ObjectId library : symbols.suspects()) {
        if (library == symbols.id) continue;
        const auto has_some = [&](const Binary& copy) {
            return std::ranges::any_of(symbols.open, [&](auto& symbol) { return symbols.is_met_by(symbol, copy); });
        };
        const auto has_all = [&](const Binary& copy) {
            return std::ranges::all_of(symbols.open, [&](auto& symbol) { return symbols.is_met_by(symbol, copy); });
        };
        auto better = find_shadowed_copy(symbols.context, symbols.survey, library, has_some);
        if (!better) continue;
        if (auto best = find_shadowed_copy(symbols.context, symbols.survey, library, has_all)) better = std::move(best);

        const OpenSymbols found =
            take(symbols.open, [&](auto& symbol) { return symbols.is_met_by(symbol, *better->binary); });
        Draft& draft = symbols.report(Cause::shadowed, found,
                                      fmt::format("{} uses {}, which {} does not have", symbols.name(), mention(found),
                                                  symbols.context.shown(library)));
        draft.finding.library = symbols.context.process[library].name;
        blame_shadowing(draft, symbols.context, symbols.id, library, better->path);
    }
}

void blame_version_tag(SymbolCase& symbols) {
    for (const ObjectId library : symbols.suspects()) {
        const Binary& binary = *symbols.context.process[library].binary;
        const OpenSymbols found = take(symbols.open, [&](const OpenSymbol& symbol) {
            return binary.has_export(symbol.reference->name) && !symbols.is_met_by(symbol, binary);
        });
        if (found.empty()) continue;

        std::vector<std::string> tags;
        for (const Definition& definition : binary.exports_named(found[0].reference->name))
            tags.emplace_back(definition.version);
        const std::string_view wanted = symbols.binary().version_of(*found[0].reference);
        const std::string name = symbols.context.name(library);
        Draft& draft = symbols.report(
            Cause::version, found,
            fmt::format("{} uses {}, which {} has under another version tag", symbols.name(), mention(found), name));
        draft.explain(
            wanted.empty()
                ? fmt::format("It asks for no version, and {} is kept only for old programs.", listed(tags))
                : fmt::format("It asks for {}, and the library has {}. It was linked against another build of it.",
                              wanted, listed(tags)));
        draft.relate(symbols.context.process[library].path, Role::candidate);
        draft.advise(FixKind::rebuild, fmt::format("Rebuild {} against this {}", symbols.name(), name));
        draft.advise_replacing(symbols.context.process[library].path,
                               fmt::format("Or use the build of {} that it came with", name));
    }
}

// A local name in a library that the object never asked for is a coincidence, so those are not read.
void blame_visibility(SymbolCase& symbols) {
    const Process& process = symbols.context.process;
    std::vector<ObjectId> owners = direct_dependencies(process, symbols.id);
    for (const Stage& stage : process.stages)
        if (stage.request != no_request && !stage.members.empty()) add_once(owners, stage.members[0]);
    for (const ObjectId id : {process[symbols.id].parent.value_or(main_program), main_program, symbols.id})
        add_once(owners, id);

    for (const ObjectId owner : owners) {
        if (symbols.open.empty() || is_system_runtime(process[owner].name)) continue;
        const auto wanted = names_of(symbols.open);
        std::unordered_map<std::string_view, bool> is_local;
        for (const Definition& definition : process[owner].binary->unexported())
            if (wanted.contains(definition.name)) is_local[definition.name] = definition.is_local;
        const OpenSymbols found = take(symbols.open, [&](auto& symbol) { return is_local.contains(symbol.name()); });
        if (!found.empty()) report_unexported(symbols, owner, found, is_local[found[0].name()]);
    }
}

void blame_static_archive(SymbolCase& symbols) {
    // What the linker found in a shared library was never meant to come from an archive.
    const auto may_be_archived = [](const OpenSymbol& symbol) { return !symbol.reference->seen_at_link_time; };
    if (std::ranges::none_of(symbols.open, may_be_archived)) return;
    const FileTree& files = symbols.context.files();
    const auto wanted = names_of(symbols.open);
    std::vector<SymbolName> names;
    for (const OpenSymbol& symbol : symbols.open) names.push_back(symbol.reference->name);
    std::set<FileId> seen;
    std::vector<std::pair<std::string, std::unordered_set<std::string_view>>> archives;
    for (const NearbyResults::File& file : symbols.survey.archives_with(symbols.context, names)) {
        if (!seen.insert(files.status(file.path).or_empty().id).second) continue;
        const MappedFile archive = files.map(file.path).or_empty();
        std::unordered_set<std::string_view> has;
        for (const std::string_view name : archive_symbols(archive.bytes()))
            if (const auto found = wanted.find(name); found != wanted.end()) has.insert(*found);
        if (!has.empty()) archives.emplace_back(file.path, std::move(has));
    }
    std::ranges::stable_sort(archives, std::greater(), [](const auto& archive) { return archive.second.size(); });

    for (const auto& [path, has] : archives) {
        const OpenSymbols found = take(symbols.open, [&](const OpenSymbol& symbol) {
            return has.contains(symbol.name()) && may_be_archived(symbol);
        });
        if (found.empty()) continue;
        Draft& draft = symbols.report(Cause::static_archive, found,
                                      fmt::format("{} uses {}, which only the static archive {} has", symbols.name(),
                                                  mention(found), symbols.context.shown(path)));
        draft.explain(
            "The linker takes from an archive only what the files before it on the command line need. The loader "
            "cannot use archives.");
        draft.relate(path, Role::provider);
        draft.propose(
            {.summary = "Relink it, with the archive after the object files. It must have been compiled with -fPIC",
             .flags = shell_path(symbols.context.shown(path))});
    }
}

}  // namespace libdoctor
