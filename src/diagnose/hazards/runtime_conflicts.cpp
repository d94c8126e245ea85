
#include <fmt/format.h>

#include "diagnose/fixes/proposals.h"
#include "diagnose/hazards/rules.h"
#include "knowledge/families.h"
#include "knowledge/libraries.h"
#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {
namespace {

std::vector<std::string> names_of(const HazardCase& hazard, const std::vector<ObjectId>& ids) {
    std::vector<std::string> names;
    names.reserve(ids.size());
    for (const ObjectId id : ids) names.emplace_back(hazard.process[id].true_name());
    return names;
}

/// The ways in which a layered product is mixed, a sentence to each.
std::vector<std::string> ways_of_mixing(const HazardCase& hazard, const LayeredProduct& product,
                                        const std::vector<ObjectId>& parts, bool& versions_differ) {
    std::vector<std::string> ways;
    std::vector<ObjectId> single;
    std::set<unsigned long> versions;
    for (const LayeredProduct::Layer& layer : product.layers) {
        std::vector<std::string> stems;
        for (const ObjectId id : parts) {
            const std::string_view name = hazard.process[id].true_name();
            if (!matches_any(library_stem(name), layer.stems)) continue;
            add_once(stems, library_stem(name));
            versions.insert(leading_number(name.substr(name.find_first_of('.', name.find(".so.") + 1) + 1)));
            if (layer.kind == LayerKind::all_in_one) single.push_back(id);
        }
        if (stems.size() > 1)
            ways.push_back(fmt::format("It has two {}, {}. {}", layer.name, listed(stems), layer.harm));
    }
    if (!single.empty() && single.size() < parts.size())
        ways.push_back(
            fmt::format("{} loads MKL's layers by itself, and other layers are linked as well. Memory and threads are "
                        "then managed twice, which can cause a crash, often at exit.",
                        hazard.process[single[0]].true_name()));
    versions_differ = versions.size() > 1;
    if (versions_differ)
        ways.emplace_back(
            "They are from different versions, which are not compatible with each other. Expect a crash.");
    return ways;
}

/// The single library opens the layers of its choice.
bool was_opened_by(const HazardCase& hazard, ObjectId id, const std::vector<ObjectId>& others) {
    const std::vector<Open>& opens = hazard.context.launch.opens;
    const size_t stage = hazard.process[id].stage;
    return stage > 0 && stage <= opens.size() && std::ranges::any_of(others, [&](ObjectId other) {
               return hazard.context.files().is_same_file(opens[stage - 1].caller, hazard.process[other].path);
           });
}

void check_product(HazardCase& hazard, const LayeredProduct& product) {
    std::vector<ObjectId> all;
    std::vector<ObjectId> parts;
    for (const ObjectId id : hazard.members) {
        const std::string_view stem = library_stem(hazard.process[id].true_name());
        if (!matches_any(stem, product.libraries)) continue;
        for (const ObjectId other : all) hazard.claim(id, other);  // Its layers override each other by design.
        all.push_back(id);
        if (std::ranges::any_of(product.layers, [&](auto& layer) { return matches_any(stem, layer.stems); }) &&
            !was_opened_by(hazard, id, all))
            parts.push_back(id);
    }
    bool versions_differ = false;
    const std::vector<std::string> ways = ways_of_mixing(hazard, product, parts, versions_differ);
    if (ways.empty() || std::ranges::none_of(parts, [&](ObjectId id) { return hazard.concerns_target(id); })) return;

    Draft& draft = hazard.warn(
        Code::runtime_conflict, product.cause, hazard.target,
        fmt::format("{} is linked in more than one way: {}", product.name, listed(names_of(hazard, parts), 8)));
    draft.finding.explanation = ways;
    draft.explain(
        fmt::format("{} is loaded first, so it is the one that is used.", hazard.process[parts[0]].true_name()));
    hazard.introduce(draft, parts);
    // Python does this all day: one package opens the single library, and another the layers of the same version.
    const auto is_single = [&](ObjectId id) {
        return matches_any(library_stem(hazard.process[id].true_name()), product.layers[0].stems);
    };
    const auto is_apart = [&](ObjectId id) {
        return (hazard.process[id].stage == hazard.process[parts[0]].stage) == (is_single(id) == is_single(parts[0]));
    };
    if (ways.size() == 1 && !versions_differ && std::ranges::any_of(parts, is_single) &&
        std::ranges::all_of(parts, is_apart))
        draft.finding.severity = Severity::note;
    draft.propose(
        {.summary = fmt::format("Link the program and all its libraries to one {}, with only this", product.name),
         .flags = std::string(product.single_flags)});
    draft.propose(
        {.summary = "Or with one library from each layer, such as", .flags = std::string(product.layered_flags)});
}

std::vector<std::string_view> crossing_names(const HazardCase& hazard, ObjectId winner, ObjectId loser) {
    std::set<std::string_view> names;
    if (const auto found = hazard.interposition.interposed_symbols().find({winner, loser});
        found != hazard.interposition.interposed_symbols().end())
        for (const InterposedSymbol& interposed : found->second) names.insert(interposed.name());
    return {names.begin(), names.end()};
}

/// A wrapper exports the interface too, and hands the work on.
bool is_wrapper_of(const HazardCase& hazard, ObjectId one, ObjectId other) {
    return one != main_program && contains(closure_of(hazard.process, one), other);
}

/// A wheel gives its own copy of a library a name with a hash.
bool are_copies(const Object& one, const Object& other) {
    return library_stem(one.true_name()) == library_stem(other.true_name()) &&
           (is_bundled_name(one.true_name()) || is_bundled_name(other.true_name()) ||
            one.true_name() == other.true_name());
}

void check_rivals(HazardCase& hazard, const RuntimeFamily& family, ObjectId first, ObjectId second) {
    if (is_wrapper_of(hazard, first, second) || is_wrapper_of(hazard, second, first) || !hazard.claim(first, second))
        return;
    const std::vector<std::string_view> crossing = crossing_names(hazard, first, second);
    const bool is_idle = hazard.is_idle(second);
    if ((crossing.empty() && !family.clashes_unbound) || (is_idle && hazard.context.is_preloaded(first))) return;

    Draft& draft = hazard.warn(Code::runtime_conflict, family.cause, hazard.target,
                               fmt::format("There are two {} in the process: {}", family.name,
                                           hazard.process[first].true_name() == hazard.process[second].true_name()
                                               ? listed({hazard.context.shown(first), hazard.context.shown(second)})
                                               : listed(names_of(hazard, {first, second}))));
    draft.explain(fmt::format("{} comes first, and {}.", hazard.context.name(first),
                              crossing.empty()
                                  ? "wins wherever both would do"
                                  : "takes calls for " + counted(crossing.size(), "symbol") + " from the other"));
    hazard.introduce(draft, {first, second});
    hazard.list_symbols(draft, first, crossing);
    if (is_idle && are_copies(hazard.process[first], hazard.process[second])) {
        draft.finding.severity = Severity::note;
        return draft.explain("They are two copies of one runtime, and only the first is used.");
    }
    draft.explain(std::string(family.harm));
    draft.advise(FixKind::rebuild, std::string(family.advice));
    // Only where one is known to serve the other's users as well.
    for (const ObjectId id : {first, second})
        if (family.clashes_unbound && id != main_program && !hazard.context.platform().has_two_level_namespace)
            propose_preload(draft, hazard.context.path_of(id),
                            fmt::format("Without rebuilding, have {} serve everybody", hazard.context.name(id)));
}

void report_twins(HazardCase& hazard, ObjectId first, ObjectId second) {
    constexpr size_t fewest_shared = 20;
    if (hazard.intercepts(first) || hazard.intercepts(second)) return;
    const SharedNames shared = hazard.interposition.shared_names(first, second);
    if (shared.mixable.size() < fewest_shared || 2 * shared.mixable.size() < shared.smaller_size ||
        !hazard.claim(first, second))
        return;

    Draft& draft =
        hazard.warn(Code::runtime_conflict, Cause::twins, hazard.target,
                    fmt::format("{} and {} are two libraries for one job: they share {}", hazard.context.name(first),
                                hazard.context.name(second), counted(shared.mixable.size(), "name")));
    draft.explain(
        fmt::format("{} is loaded first, so all of those come from it. Code that was linked to the other gets the "
                    "wrong functions, or a mixture.",
                    hazard.context.name(first)));
    hazard.introduce(draft, {first, second});
    hazard.list_symbols(draft, first, shared.mixable);
    if (!hazard.excuse_same_code(draft, first, second, {shared.mixable.begin(), shared.mixable.end()}) &&
        !hazard.excuse_stable_copy(draft, first, second))
        draft.advise(FixKind::rebuild, "Link everything to one of them");
}

}  // namespace

void find_mixed_layers(HazardCase& hazard) {
    for (const LayeredProduct& product : layered_products()) check_product(hazard, product);
}

void find_rival_runtimes(HazardCase& hazard) {
    for (const RuntimeFamily& family : runtime_families()) {
        const std::vector<std::string_view> names = split_words(family.markers);
        const std::vector<SymbolName> markers(names.begin(), names.end());
        std::vector<ObjectId> runtimes;
        for (const ObjectId id : hazard.members) {
            const Object& object = hazard.process[id];
            if (object.binary->count_exported(markers) > 0 && object.binary->has_any_export(family.markers) &&
                !is_interposer(object.name) &&
                (family.stems.empty() || matches_any(library_stem(object.true_name()), family.stems)))
                runtimes.push_back(id);
        }
        // One finding for the family, however many files it comes in.
        const size_t drafts_before = hazard.drafts.size();
        for (size_t later = 1; later < runtimes.size(); ++later)
            for (size_t earlier = 0; earlier < later; ++earlier)
                if (hazard.drafts.size() == drafts_before)
                    check_rivals(hazard, family, runtimes[earlier], runtimes[later]);
                else
                    hazard.claim(runtimes[earlier], runtimes[later]);
    }
}

// Comparing all exports of all pairs would take longer than the rest of the check. But if half of a library's names
// are in another, then so are a few of any sample.
void find_twins(HazardCase& hazard) {
    constexpr size_t sample_size = 16;
    constexpr size_t fewest_hits = 3;
    std::vector<ObjectId> libraries = hazard.members;
    std::erase_if(libraries, [&](ObjectId id) { return id == main_program || hazard.interposition.is_libc(id); });
    if (libraries.size() < 2) return;
    // The target's own go first, so that those of its host can be held against them alone.
    const auto of_host =
        std::ranges::stable_partition(libraries, [&](ObjectId id) { return hazard.concerns_target(id); });
    std::vector<const OpenedFile*> files;
    files.reserve(libraries.size());
    for (const ObjectId id : libraries) files.push_back(hazard.process[id].file.get());
    const std::span own = std::span(files).first(files.size() - of_host.size());
    const auto position_of = [&](size_t i) {
        return std::ranges::find(hazard.members, libraries[i]) - hazard.members.begin();
    };

    std::set<std::pair<size_t, size_t>> suspects;
    for (size_t one = 0; one < libraries.size(); ++one) {
        std::optional<std::vector<SymbolName>> sample;
        const auto shares_names = [&](const OpenedFile& other) {
            if (!sample) sample = files[one]->any_binary()->strong_exports(sample_size);
            const bool does = sample->size() == sample_size && other.serial != files[one]->serial &&
                              other.any_binary()->count_exported(*sample) >= fewest_hits;
            return does ? std::optional(true) : std::nullopt;
        };
        for (const auto& [other, does] :
             hazard.context.hazards.twins.partners_of(*files[one], one < own.size() ? files : own, shares_names))
            suspects.insert(std::minmax(position_of(one), position_of(other)));
    }
    for (const auto& [earlier, later] : suspects)
        if (!hazard.is_claimed(hazard.members[earlier], hazard.members[later]) &&
            !hazard.interposition.are_layered(hazard.members[earlier], hazard.members[later]))
            report_twins(hazard, hazard.members[earlier], hazard.members[later]);
}

}  // namespace libdoctor
