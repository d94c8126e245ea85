#include "jobs/ship/exports.h"

#include <set>

#include <fmt/format.h>

#include "diagnose/core/unresolved.h"
#include "support/demangle.h"

namespace libdoctor {
namespace {

/// The definition that a reference to the old one would bind to.
std::optional<Definition> successor_in(const Binary& library, const Definition& old) {
    for (const Definition& each : library.exports_named(old.name))
        if (old.version.empty() || each.version.empty() || each.version == old.version) return each;
    return std::nullopt;
}

/// The loader also takes one that has moved to a library which this one needs. dyld takes only re-exports.
std::optional<Definition> successor_of(const Definition& old, const SurveyedFile& newer) {
    std::optional<Definition> found = successor_in(*newer.binary, old);
    if (newer.binary->architecture().format != BinaryFormat::elf) return found;
    for (const BinaryPointer& dependency : newer.dependencies)
        if (!found) found = successor_in(*dependency, old);
    return found;
}

}  // namespace

std::vector<ReleaseChange> compare_exports(const SurveyedFile& older, const SurveyedFile& newer) {
    const std::string name(older.binary->true_name(older.path));
    std::vector<std::string> versions;
    for (const std::string_view version : older.binary->defined_versions())
        if (version != name && !contains(newer.binary->defined_versions(), version)) versions.emplace_back(version);

    ReleaseChange dropped{"dropped-exports", true, name};
    ReleaseChange resized{"resized-variables", true, name};
    ReleaseChange retyped{"changed-symbol-types", true, name};
    ReleaseChange inlined{"dropped-inline-copies", false, name};
    // A program exports its copies of its libraries' variables, and those come and go with its own use of them.
    std::set<std::string_view> copies;
    if (older.binary->is_program())
        for (const Definition& each : older.binary->exports())
            if (std::ranges::any_of(older.dependencies,
                                    [&](const BinaryPointer& library) { return library->has_export(each.name); }))
                copies.insert(each.name);
    for (const Definition& old : older.binary->exports()) {
        if (old.name == old.version || copies.contains(old.name) ||
            matches_any(
                old.name,
                "_init _fini _edata _end __bss_start _start main *data_start _IO_stdin_used _mh_execute_header"))
            continue;
        const std::optional<Definition> successor = successor_of(old, newer);
        // A program has its own copy of an inline function, and of a variable as large as that was at link time.
        ReleaseChange* change = old.weak && is_mangled(old.name) ? &inlined : &dropped;
        if (successor) change = !old.is_function && !old.weak && successor->size != old.size ? &resized : nullptr;
        if (successor && old.has_type && successor->has_type &&
            (old.is_function != successor->is_function || old.is_thread_local != successor->is_thread_local))
            change = &retyped;
        if (change != nullptr) change->symbols.push_back(describe_symbol(*older.binary, old.name, old.version));
    }
    dropped.message = fmt::format("{} keeps its name, and drops {}", name, counted(dropped.symbols.size(), "export"));
    resized.message = fmt::format("{} changes the size of {}", name, counted(resized.symbols.size(), "variable"));
    retyped.message =
        fmt::format("{} turns {} from a function, variable or thread-local variable into another of these", name,
                    counted(retyped.symbols.size(), "export"));
    inlined.message = fmt::format("{} drops {}, which their users mostly have too", name,
                                  counted(inlined.symbols.size(), "weak C++ symbol"));

    std::vector<ReleaseChange> changes;
    if (!versions.empty())
        changes.push_back(
            {"dropped-versions", true, name, fmt::format("{} no longer defines {}", name, listed(versions, 6))});
    for (ReleaseChange* change : {&dropped, &resized, &retyped, &inlined}) {
        std::ranges::sort(change->symbols, {},
                          [](const SymbolNeed& symbol) { return std::tie(symbol.name, symbol.version); });
        if (!change->symbols.empty()) changes.push_back(std::move(*change));
    }
    return changes;
}

}  // namespace libdoctor
