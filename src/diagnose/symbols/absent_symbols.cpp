#include <map>
#include <utility>

#include <fmt/format.h>

#include "diagnose/fixes/proposals.h"
#include "diagnose/symbols/rules.h"
#include "knowledge/hosts.h"
#include "knowledge/libraries.h"
#include "support/cxx_name.h"
#include "support/demangle.h"
#include "support/text.h"

namespace libdoctor {
namespace {

/// How many leading identifiers, from the outermost namespace inwards, the object's best definition shares with a name.
size_t shared_scope_depth(const std::vector<Definition>& definitions,
                          const std::vector<std::string_view>& identifiers) {
    size_t deepest = 0;
    for (const Definition& definition : definitions) {
        // Inline functions are copied into every user, so they show nothing of who owns a namespace.
        if (definition.weak || !has_part(definition.name, identifiers[0])) continue;
        const std::vector<std::string_view> others = leading_identifiers(definition.name);
        deepest = std::max(deepest,
                           static_cast<size_t>(std::ranges::mismatch(identifiers, others).in1 - identifiers.begin()));
    }
    return deepest;
}

/// The object whose class or namespace a name belongs to, if any.
MaybeObject home_of(const SymbolCase& symbols, const CxxName& name, const std::vector<std::string_view>& identifiers,
                    const std::map<ObjectId, std::vector<Definition>>& definitions) {
    if (identifiers.empty() || name.parts[0] == "std") return no_object;
    MaybeObject home;
    size_t deepest = 0;
    for (const auto& [id, defined] : definitions) {
        const size_t depth = shared_scope_depth(defined, identifiers);
        if (depth > deepest || (depth == deepest && depth > 0 && id == symbols.id))
            std::tie(home, deepest) = std::pair(id, depth);
    }
    // A class or template outside any namespace can only be told by the kind of thing that is missing.
    const bool is_unqualified = identifiers.size() == 1 && (!name.special.empty() || name.is_template());
    if (home == no_object && is_unqualified) return symbols.id;
    return name.parts.size() > 1 || !name.special.empty() ? home : no_object;
}

void explain_missing_definition(Draft& draft, const CxxName& name) {
    if (!name.special.empty()) {
        draft.explain(fmt::format(
            "The {} of {} is emitted in the source file that defines the class's first non-inline virtual function.",
            name.special, name.owner()));
        draft.advise(FixKind::rebuild, fmt::format("Define every virtual function of {}, and add its source file to "
                                                   "the build (for Qt, also the moc output)",
                                                   name.owner()));
    } else if (name.is_template()) {
        draft.explain(
            "A template's code is generated only where its body is visible, or where it is instantiated explicitly.");
        draft.advise(FixKind::rebuild,
                     fmt::format("Move the body of {} into the header, or instantiate it for these arguments",
                                 name.qualified()));
    } else {
        draft.explain(name.parameters
                          ? "It is declared, but its source file is missing from the build, or it was never written."
                          : "A static data member needs a definition outside its class, unless it is inline.");
        draft.advise(FixKind::rebuild,
                     fmt::format("Define {}, or add the file that does to the build", name.qualified()));
    }
}

/// The direct dependency whose names are most like the symbol's, or the only one that can be meant.
MaybeObject former_home_of(const SymbolCase& symbols, const OpenSymbol& symbol,
                           const std::map<ObjectId, std::vector<Definition>>& exports) {
    constexpr size_t shortest_prefix = 4;
    const Process& process = symbols.context.process;
    for (const RequestId need : process[symbols.id].needs)
        if (process.requests[need].name == symbols.binary().library_of(*symbol.reference))
            return process.requests[need].object;
    if (!symbol.reference->seen_at_link_time) return no_object;

    MaybeObject home = exports.size() == 1 ? exports.begin()->first : no_object;
    size_t longest = is_mangled(symbol.name()) ? shortest_prefix + 3 : shortest_prefix - 1;
    for (const auto& [id, definitions] : exports) {
        for (const Definition& definition : definitions) {
            const auto shared =
                static_cast<size_t>(std::ranges::mismatch(symbol.name(), definition.name).in1 - symbol.name().begin());
            if (shared > longest) std::tie(home, longest) = std::pair(id, shared);
        }
    }
    return home;
}

std::map<ObjectId, std::vector<Definition>> exports_of_own_libraries(const SymbolCase& symbols) {
    std::map<ObjectId, std::vector<Definition>> exports;
    for (const ObjectId id : direct_dependencies(symbols.context.process, symbols.id))
        if (!is_system_runtime(symbols.context.process[id].name))
            exports[id] = symbols.context.process[id].binary->exports();
    return exports;
}

/// "grid" for grid_init, and for gridInit. Empty for a name without such a start.
std::string_view c_prefix_of(std::string_view name) {
    constexpr size_t shortest = 2;
    size_t end = 1;
    const auto starts_word = [&](size_t at) { return name[at] >= 'A' && name[at] <= 'Z' && name[at - 1] >= 'a'; };
    while (end < name.size() && name[end] != '_' && !starts_word(end)) ++end;
    const std::string_view prefix = name.substr(0, end);
    return end < shortest || end >= name.size() || name[0] == '_' || matches_any(prefix, "get set is do init new free")
               ? ""
               : prefix;
}

/// Sorts the open symbols by the object that `find_home` names for each. Those without one stay open.
template <class FindHome>
std::map<ObjectId, OpenSymbols> take_by_home(SymbolCase& symbols, FindHome find_home) {
    constexpr size_t most_examined = 200;  // Each takes a pass over some export tables.
    std::map<ObjectId, OpenSymbols> groups;
    size_t examined = 0;
    take(symbols.open, [&](const OpenSymbol& symbol) {
        const MaybeObject home = ++examined > most_examined ? no_object : find_home(symbol);
        if (home != no_object) groups[home.value()].push_back(symbol);
        return home != no_object;
    });
    return groups;
}

}  // namespace

void blame_host_version(SymbolCase& symbols) {
    const HostKind* kind = symbols.context.plugin_of;
    if (kind == nullptr) return;
    const Process& process = symbols.context.process;
    const auto is_of_api = [&](std::string_view name) { return matches_any(name, kind->api); };
    const auto has_api = [&](ObjectId id) {
        return std::ranges::any_of(process[id].binary->exports(), is_of_api, &Definition::name);
    };
    if (symbols.context.launch.program.empty() || std::ranges::none_of(process.stages.back().scope, has_api)) return;

    const OpenSymbols found = take(symbols.open, [&](const OpenSymbol& symbol) {
        const auto has_it = [&](const Object& object) { return symbols.is_met_by(symbol, *object.binary); };
        return is_of_api(symbol.name()) && std::ranges::none_of(process.objects, has_it);
    });
    if (found.empty()) return;
    const std::string& host = process[main_program].path;
    Draft& draft = symbols.report(Cause::host_version, found,
                                  fmt::format("{} uses {} of {}, which {} does not have", symbols.name(),
                                              mention(found), kind->name, symbols.context.shown(host)));
    draft.explain(fmt::format("It was built for another version or build of {}.", kind->name));
    draft.relate(host, Role::host);
    draft.advise(FixKind::rebuild, fmt::format("Rebuild or reinstall it with this {}", kind->name));
    draft.advise(FixKind::install, fmt::format("Or use the {} that it was built for", kind->name));
}

// Clang leaves the sanitizer's runtime out of a library, for the program to bring.
void blame_sanitizer(SymbolCase& symbols) {
    const OpenSymbols found = take(symbols.open, [](auto& symbol) {
        return matches_any(symbol.name(), "__asan_* __tsan_* __msan_* __hwasan_* __lsan_* __ubsan_* __sanitizer_*");
    });
    if (found.empty()) return;
    Draft& draft = symbols.report(
        Cause::sanitizer_order, found,
        fmt::format("{} was compiled with -fsanitize, and the program has no runtime for that", symbols.name()));
    draft.finding.code = Code::not_loadable;
    draft.explain("A sanitizer's runtime must be the first thing that a program loads.");
    for (const NearbyResults::File& file : symbols.survey.libraries_with(symbols.context, sample_of(found))) {
        const BinaryPointer runtime = is_sanitizer(file.path) ? symbols.context.usable_library(file.path) : nullptr;
        if (!runtime || !std::ranges::all_of(found, [&](auto& symbol) { return symbols.is_met_by(symbol, *runtime); }))
            continue;
        draft.relate(file.path, Role::provider);
        propose_preload(draft, file.path, "Load the runtime first");
        break;
    }
    draft.advise(FixKind::rebuild, "Link the program with the same -fsanitize option, or build everything without it");
}

void blame_missing_rtti(SymbolCase& symbols) {
    for (const ObjectId library : symbols.suspects()) {
        const Binary& binary = *symbols.context.process[library].binary;
        // With RTTI on, a class's typeinfo is made along with its vtable.
        const OpenSymbols found = take(symbols.open, [&](const OpenSymbol& symbol) {
            return symbol.name().starts_with("_ZTI") &&
                   binary.has_export(std::string_view("_ZTV" + std::string(symbol.name().substr(4))));
        });
        if (found.empty()) continue;
        const std::string name = symbols.context.name(library);
        Draft& draft = symbols.report(
            Cause::no_rtti, found,
            fmt::format("{} uses {}, but {} was built with -fno-rtti", symbols.name(), mention(found), name));
        draft.explain(
            "It has the class's vtable and not its typeinfo, which subclasses, dynamic_cast and typeid need.");
        draft.relate(symbols.context.process[library].path, Role::candidate);
        draft.propose({.summary = fmt::format("Recompile {} in the same way", symbols.name()), .flags = "-fno-rtti"});
        draft.advise(FixKind::rebuild, fmt::format("Build {} with RTTI", name));
    }
}

void blame_missing_definition(SymbolCase& symbols) {
    if (std::ranges::none_of(symbols.open, [](auto& symbol) { return is_mangled(symbol.name()); })) return;
    std::map<ObjectId, std::vector<Definition>> definitions = exports_of_own_libraries(symbols);
    definitions[symbols.id] = symbols.binary().exports();
    append(definitions[symbols.id], symbols.binary().unexported());

    std::vector<std::string> classes;  // Whose vtable is missing. Their members go with it.
    for (const OpenSymbol& symbol : symbols.open)
        if (const auto name = parse_cxx_name(symbol.name()); name && !name->special.empty() && name->parts.size() == 1)
            classes.push_back(name->owner());
    const auto groups = take_by_home(symbols, [&](const OpenSymbol& symbol) -> MaybeObject {
        const auto name = parse_cxx_name(symbol.name());
        if (!name || symbol.reference->seen_at_link_time) return no_object;
        const MaybeObject home = home_of(symbols, *name, leading_identifiers(symbol.name()), definitions);
        return home == no_object && contains(classes, name->owner()) ? symbols.id : home;
    });
    for (const auto& [home, found] : groups) {
        // Nobody forgets a source file in a released package, so the headers were those of another release.
        const auto owner_of = [&](ObjectId id) {
            return symbols.context.packages.installed_owner_of(symbols.context.process[id].path);
        };
        if (owner_of(home) != nullptr && owner_of(home) != owner_of(symbols.id)) {
            Draft& draft =
                symbols.report(Cause::removed, found,
                               fmt::format("{} uses {}, which {} of {} does not have", symbols.name(), mention(found),
                                           symbols.context.name(home), owner_of(home)->title()));
            draft.explain("It was built against another release or build of that package.");
            draft.relate(symbols.context.process[home].path, Role::candidate);
            draft.advise(FixKind::rebuild,
                         fmt::format("Rebuild {} against the installed {}", symbols.name(), owner_of(home)->id().name));
            draft.advise(FixKind::install, "Or install the release that it was built for");
            continue;
        }
        Draft& draft = symbols.report(
            Cause::missing_definition, found,
            fmt::format("{} uses {}, which {} declares but does not define", symbols.name(), mention(found),
                        home == symbols.id ? "its own code" : symbols.context.name(home)));
        if (home != symbols.id) draft.relate(symbols.context.process[home].path, Role::candidate);
        if (const auto name = parse_cxx_name(found.back().name())) explain_missing_definition(draft, *name);
        if (const std::string_view flag = symbols.context.platform().no_undefined_flag; !flag.empty())
            draft.propose(
                {.summary = "To make the linker report such symbols, link with this", .flags = std::string(flag)});
    }
}

// C has no classes, but a library's functions share the start of their names.
void blame_omitted_source(SymbolCase& symbols) {
    constexpr size_t fewest_siblings = 2;
    std::map<std::string_view, std::vector<std::string>> families;
    for (const Definition& definition : symbols.binary().exports())
        if (definition.is_function && !c_prefix_of(definition.name).empty())
            families[c_prefix_of(definition.name)].emplace_back(definition.name);
    // A plugin's functions may be named like those of its host.
    for (const Definition& definition : symbols.context.process[main_program].binary->exports())
        if (symbols.id != main_program) families.erase(c_prefix_of(definition.name));
    const OpenSymbols found = take(symbols.open, [&](const OpenSymbol& symbol) {
        const auto family = families.find(c_prefix_of(symbol.name()));
        return !symbol.reference->seen_at_link_time && family != families.end() &&
               family->second.size() >= fewest_siblings;
    });
    if (found.empty()) return;
    std::vector<std::string>& siblings = families[c_prefix_of(found[0].name())];
    std::ranges::sort(siblings);
    Draft& draft = symbols.report(
        Cause::missing_definition, found,
        fmt::format("{} uses {}, which its own code declares but does not define", symbols.name(), mention(found)));
    draft.explain(
        fmt::format("It defines {} itself, so a source file was probably left out of its build.", listed(siblings)));
    draft.advise(FixKind::rebuild, fmt::format("Add the file that defines {} to the build", found[0].name()));
    if (const std::string_view flag = symbols.context.platform().no_undefined_flag; !flag.empty())
        draft.propose(
            {.summary = "To make the linker report such symbols, link with this", .flags = std::string(flag)});
}

// A version tag or a type on an undefined symbol shows that the linker once saw it in a library.
void blame_removal(SymbolCase& symbols) {
    const auto exports = exports_of_own_libraries(symbols);
    for (const auto& [home, found] :
         take_by_home(symbols, [&](auto& symbol) { return former_home_of(symbols, symbol, exports); })) {
        const std::string name = symbols.context.name(home);
        Draft& draft = symbols.report(Cause::removed, found,
                                      fmt::format("{} uses {}, which {} does not have", symbols.name(), mention(found),
                                                  symbols.context.shown(home)));
        draft.finding.library = symbols.context.process[home].name;
        draft.explain(
            fmt::format("It was linked against a library that had {}. So this {} is an older release, or a build that "
                        "dropped {} and kept its name.",
                        pronoun(found), name, pronoun(found)));
        draft.relate(symbols.context.process[home].path, Role::winner);
        draft.advise(FixKind::rebuild,
                     fmt::format("Rebuild {} against this {}, or get a build that fits it", symbols.name(), name));
        draft.advise_replacing(symbols.context.process[home].path,
                               fmt::format("Install the release of {} that {} was built for", name, symbols.name()));
    }
}

void report_unknown_cause(SymbolCase& symbols) {
    const OpenSymbols rest = std::exchange(symbols.open, {});
    Draft& draft =
        symbols.report(Cause::unknown, rest,
                       fmt::format("{} uses {}, which nothing that is loaded defines", symbols.name(), mention(rest)));
    draft.explain(
        "The cause is unknown. No library or archive that was searched defines these symbols, or similar ones.");
    draft.finding.searched = symbols.survey.places;
    draft.advise(FixKind::command, "If you know where its library might be, name that directory with --search");
    if (symbols.context.launch.program.empty())
        draft.advise(FixKind::command, "If this is a plugin, name the program that opens it with --host");
}

}  // namespace libdoctor
