#include <map>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include <fmt/format.h>

#include "diagnose/core/search_paths.h"
#include "diagnose/symbols/name_comparison.h"
#include "diagnose/symbols/rules.h"
#include "knowledge/libraries.h"
#include "support/cxx_name.h"
#include "support/demangle.h"
#include "support/parallel.h"
#include "support/text.h"

namespace libdoctor {
namespace {

constexpr size_t most_comparisons = 50'000;

/// A library that may have a look-alike.
struct Suspect {
    std::string path;
    std::string name;
    BinaryPointer binary;
    bool is_own = false;  ///< It is the file that lacks the symbols.
    bool is_loaded = true;
};

struct NearMatch {
    const Suspect* library;
    std::string_view name;
    NameDifference how;
};

/// Rules out resemblances that have an innocent explanation.
bool is_evidence(const SymbolCase& symbols, const OpenSymbol& symbol, const NearMatch& found) {
    const bool is_own = found.library->is_own;
    // libc has so many everyday names that among dozens of open symbols one may match by chance.
    constexpr size_t few_symbols = 10;
    if (found.how.cause == Cause::c_linkage)
        return symbols.open.size() <= few_symbols || !is_system_runtime(found.library->name);
    // The runtimes are full of names that differ by an underscore, a number or an overload.
    if (is_system_runtime(found.library->name)) return false;
    if (is_own && found.how.cause == Cause::signature) {
        // A member cannot be defined with another signature than its class declares, so this is a sibling overload.
        const auto name = parse_cxx_name(symbol.name());
        return name && !name->proves_class() &&
               (name->parts.size() == 1 || name->parts[name->parts.size() - 2][0] >= '_');
    }
    return !is_own || found.how.cause == Cause::cxx_abi || !symbol.reference->seen_at_link_time;
}

uint32_t hash_of_key(std::string_view name) { return SymbolName(comparison_key(name)).hash(); }

/// The exports whose keys may be among these, in their own order.
std::vector<Definition> exports_like(const Context& context, const Suspect& library,
                                     const std::vector<uint32_t>& keys) {
    const auto status = context.files().status(library.path);
    if (!status) return library.binary->exports();
    const HashIndex& by_key = context.nearby.exports_by_key(status->id, *library.binary, hash_of_key);
    std::set<uint32_t> indices;
    for (const uint32_t key : keys) by_key.find(key, [&](uint32_t index) { indices.insert(index); });
    std::vector<Definition> found;
    for (const uint32_t index : indices) found.push_back(library.binary->definition(index));
    return found;
}

/// The closest look-alike of each open symbol, from the likeliest library that has one.
std::map<std::string_view, NearMatch> find_near_matches(const SymbolCase& symbols, const std::vector<Suspect>& suspects,
                                                        std::span<const Cause> causes) {
    std::unordered_map<std::string, OpenSymbols> by_key;
    for (const OpenSymbol& symbol : symbols.open) by_key[comparison_key(symbol.name())].push_back(symbol);
    by_key.erase("");
    std::vector<uint32_t> keys;
    for (const auto& [key, group] : by_key) keys.push_back(SymbolName(key).hash());
    // A name that the object uses as well is meant to be there beside the missing one.
    std::unordered_set<std::string_view> also_used;
    for (const Reference& reference : symbols.binary().references())
        if (!reference.defined_here) also_used.insert(reference.name.text());

    constexpr size_t libraries_for_a_thread = 4;
    std::vector<std::vector<Definition>> alike(suspects.size());
    for_each_in_parallel(suspects.size(), libraries_for_a_thread,
                         [&](size_t i) { alike[i] = exports_like(symbols.context, suspects[i], keys); });

    std::map<std::string_view, NearMatch> found;
    size_t comparisons = 0;
    for (size_t i = 0; i < suspects.size(); ++i) {
        const Suspect& library = suspects[i];
        for (const Definition& offered : alike[i]) {
            const auto wanted = by_key.find(comparison_key(offered.name));
            if (wanted == by_key.end()) continue;
            for (const OpenSymbol& symbol : wanted->second) {
                if (++comparisons > most_comparisons) return found;
                const std::optional<NameDifference> how = compare_names(symbol.name(), offered.name);
                if (!how || !contains(causes, how->cause) ||
                    (how->cause != Cause::c_linkage && also_used.contains(offered.name)))
                    continue;
                const NearMatch candidate{&library, offered.name, *how};
                if (!is_evidence(symbols, symbol, candidate)) continue;
                const auto [best, is_first] = found.try_emplace(symbol.name(), candidate);
                if (!is_first && best->second.library == &library && how->distance < best->second.how.distance)
                    best->second = candidate;
            }
        }
        if (found.size() == symbols.open.size()) break;
    }
    return found;
}

void report_near_matches(SymbolCase& symbols, const std::vector<Suspect>& suspects, std::span<const Cause> causes) {
    constexpr size_t pairs_shown = 3;
    const std::map<std::string_view, NearMatch> found = find_near_matches(symbols, suspects, causes);
    for (const auto& [first_name, first] : found) {
        const OpenSymbols group = take(symbols.open, [&](const OpenSymbol& symbol) {
            const auto other = found.find(symbol.name());
            return other != found.end() && other->second.library == first.library &&
                   other->second.how.cause == first.how.cause;
        });
        if (group.empty()) continue;

        const std::string library = first.library->is_own ? "it" : first.library->name;
        Draft& draft = symbols.report(first.how.cause, group,
                                      fmt::format("{} asks for {} in a form that {} does not have", symbols.name(),
                                                  group.size() == 1 ? "a symbol" : mention(group), library));
        draft.relate(first.library->path, Role::candidate);
        if (!first.library->is_loaded)
            draft.explain(
                fmt::format("{} is in its search path, but it is not linked to it. As no symbol matched, --as-needed "
                            "may have dropped it.",
                            symbols.context.shown(first.library->path)));
        std::vector<std::string> reasons;
        for (size_t i = 0; i < std::min(group.size(), pairs_shown); ++i) {
            const NearMatch& other = found.at(group[i].name());
            const auto spelled = [&](std::string_view name) {
                return other.how.cause == Cause::c_linkage && is_mangled(name)
                           ? fmt::format("{} [{}]", demangle(name), name)
                           : readable_name(name);
            };
            draft.explain("Wanted: " + spelled(group[i].name()));
            draft.explain("There: " + spelled(other.name));
            if (!contains(reasons, other.how.reason)) draft.explain(other.how.reason);
            reasons.push_back(other.how.reason);
        }
        const bool is_self_made = first.library->is_own && first.how.cause == Cause::signature;
        draft.propose({.summary = is_self_made ? "Make the definition match its declaration" : first.how.advice,
                       .flags = first.how.flags});
    }
}

std::vector<Suspect> loaded_suspects(const SymbolCase& symbols) {
    std::vector<Suspect> suspects;
    for (const ObjectId id : symbols.suspects()) {
        const Object& object = symbols.context.process[id];
        suspects.push_back({object.path, symbols.context.name(id), {object.file, object.binary}, id == symbols.id});
    }
    return suspects;
}

/// The libraries in the file's own search path. Of many, those that are named like a missing symbol's namespace go
/// first.
std::vector<Suspect> dropped_suspects(const SymbolCase& symbols) {
    constexpr size_t most_read = 32;
    const Context& context = symbols.context;
    constexpr size_t most_of_one_folder = 1000;
    std::vector<const std::string*> paths;
    for (const SearchEntry& entry : search_entries(context)) {
        if (entry.owner != symbols.id || contains(context.runtime().default_directories, entry.directory)) continue;
        const std::vector<std::string>& all =
            context.nearby.index_of(context.files(), context.files().tidy(entry.directory)).paths();
        for (const std::string& path : std::span(all).first(std::min(all.size(), most_of_one_folder)))
            if (base_name(path).starts_with("lib") && is_library_name(path)) paths.push_back(&path);
    }
    const std::string symbol = lowercase(symbols.open[0].name());
    std::ranges::stable_partition(
        paths, [&](const std::string* path) { return has_part(symbol, lowercase(base_name(*path).substr(3, 3))); });
    std::vector<Suspect> suspects;
    for (const std::string* listed_path : paths) {
        const std::string& path = *listed_path;
        if (suspects.size() == most_read) break;
        if (context.files().link_status(path).or_empty().type != FileType::regular) continue;
        const auto is_it = [&](const Object& object) {
            return object.file->status.id == context.files().status(path).or_empty().id;
        };
        const BinaryPointer binary =
            std::ranges::any_of(context.process.objects, is_it) ? nullptr : context.usable_library(path);
        if (binary) suspects.push_back({path, std::string(binary->true_name(path)), binary, false, false});
    }
    return suspects;
}

}  // namespace

void blame_dropped_library(SymbolCase& symbols) {
    if (std::ranges::all_of(symbols.open, [](const OpenSymbol& symbol) { return symbol.reference->seen_at_link_time; }))
        return;
    report_near_matches(symbols, dropped_suspects(symbols),
                        std::array{Cause::cxx_abi, Cause::name_variant, Cause::c_linkage, Cause::signature});
}

void blame_other_build(SymbolCase& symbols) {
    report_near_matches(symbols, loaded_suspects(symbols), std::array{Cause::cxx_abi, Cause::name_variant});
}

void blame_declaration(SymbolCase& symbols) {
    report_near_matches(symbols, loaded_suspects(symbols), std::array{Cause::c_linkage, Cause::signature});
}

}  // namespace libdoctor
