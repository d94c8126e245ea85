#include <fmt/format.h>

#include "diagnose/core/search_paths.h"
#include "diagnose/core/unresolved.h"
#include "diagnose/windows/rules.h"
#include "loader/windows/windows_loader.h"
#include "support/paths.h"
#include "support/text.h"
#include "system/any_case.h"

namespace libdoctor {
namespace {

bool has_all_of(const Binary& library, const OpenSymbols& symbols) {
    return std::ranges::all_of(symbols,
                               [&](const OpenSymbol& symbol) { return library.may_export(symbol.reference->name); });
}

/// Returns whether another file of the same name has the functions.
bool blame_wrong_copy(const Context& context, Draft& draft, ObjectId user, ObjectId library,
                      const OpenSymbols& symbols) {
    const Object& used = context.process[library];
    std::vector<std::string> copies = copies_of(context, user, base_name(used.path));
    if (context.launch.in_root)
        copies.push_back(
            find_in_any_case(context.files(), join_path(system_folder(context.launch), base_name(used.path))));
    for (const std::string& path : copies) {
        const FilePointer copy = context.loader.store().open(context.files(), path).or_empty();
        if (!copy || copy == used.file || copy->any_binary() == nullptr || !has_all_of(*copy->any_binary(), symbols))
            continue;
        const Attempt* attempt = context.process.attempt_for(library);
        const bool was_loaded_before = used.stage < context.process[user].stage;
        draft.finding.cause = Cause::shadowed;
        draft.finding.related = {{used.path, Role::winner}, {path, Role::shadowed}};
        draft.explain(
            fmt::format("{} has what is missing, but Windows uses {}.", context.shown(path), context.shown(library)));
        if (was_loaded_before) {
            draft.explain("That copy was loaded earlier, and the first DLL of a name serves the whole process.");
            draft.advise(FixKind::command,
                         fmt::format("Load or import {} first", context.name(context.target().value_or(user))));
            return true;
        }
        if (attempt != nullptr)
            draft.explain(fmt::format("That copy is found first, through {}.", describe_rule(context, *attempt)));
        lead_windows_to(context, draft, path);
        if (used.via != Via::system_folder)
            draft.advise(FixKind::install,
                         fmt::format("Update or uninstall the software that {} belongs to", context.shown(library)));
        return true;
    }
    return false;
}

Draft functions_missing_from(const Context& context, ObjectId user, ObjectId library, const OpenSymbols& symbols) {
    const Process& process = context.process;
    Draft draft{{.code = Code::undefined_symbol,
                 .cause = Cause::removed,
                 .file = process[user].path,
                 .library = std::string(base_name(process[library].path)),
                 .message = fmt::format("{} uses {} of {}, which that DLL does not export", context.name(user),
                                        mention(symbols[0].name(), symbols.size()), context.name(library)),
                 .loader_says = "The specified procedure could not be found",
                 .symbols = describe_symbols(*process[user].binary, symbols),
                 .related = {{process[library].path, Role::provider}}}};
    if (lowercase(draft.finding.library) == "comctl32.dll") {
        draft.finding.cause = Cause::manifest;
        draft.explain("Only version 6 has that, and Windows uses version 5 unless a manifest asks for 6.");
        draft.advise(FixKind::rebuild,
                     fmt::format("Give the program a manifest that depends on {} 6.0.0.0", common_controls));
        if (user == context.target()) draft.repair = {.needs_new_controls = true};
        return draft;
    }
    if (blame_wrong_copy(context, draft, user, library, symbols)) return draft;
    for (ObjectId other = 0; other < process.objects.size(); ++other) {
        if (other == user || other == library || !has_all_of(*process[other].binary, symbols)) continue;
        draft.explain(
            fmt::format("{} has it now, but Windows only asks the DLL that the import names.", context.name(other)));
        draft.relate(process[other].path, Role::candidate);
    }
    draft.advise(FixKind::install, fmt::format("Install the release of {} that {} was built for", context.name(library),
                                               context.name(user)));
    draft.advise(FixKind::rebuild, fmt::format("Or rebuild {} against this one", context.name(user)));
    return draft;
}

}  // namespace

Drafts missing_functions(const Context& context, ObjectId user) {
    std::map<ObjectId, OpenSymbols> by_library;
    for (const OpenSymbol& symbol : open_symbols(context.process, user))
        if (const MaybeObject library =
                context.process.requests[context.process[user].needs.at(symbol.reference->version)].object;
            library != no_object)
            by_library[library.value()].push_back(symbol);
    Drafts drafts;
    for (const auto& [library, symbols] : by_library)
        drafts.push_back(functions_missing_from(context, user, library, symbols));
    return drafts;
}

}  // namespace libdoctor
