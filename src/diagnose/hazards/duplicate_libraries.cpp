#include <map>

#include <fmt/format.h>

#include "diagnose/hazards/rules.h"
#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {
namespace {

/// What is left of a library's name without any number: libpng for libpng16.so.16.
std::string lineage_of(const Object& object) {
    std::string stem(library_stem(object.true_name()));
    std::erase_if(stem, is_digit);
    return stem;
}

/// "1" for libfoo.so.1.2, after whatever number the stem bears.
std::string version_in(const Object& object) {
    const std::string_view name = object.true_name();
    const size_t suffix = name.rfind(".so.");
    const std::string_view head = name.substr(0, name.rfind(".so"));
    const bool is_renamed = is_bundled_name(name) && !has_part(head, ".");
    return fmt::format("{}/{}", is_renamed ? library_stem(name) : head,
                       suffix == std::string_view::npos ? 0 : leading_number(name.substr(suffix + 4)));
}

void check_pair(HazardCase& hazard, ObjectId first, ObjectId second) {
    if (hazard.is_claimed(first, second) || hazard.interposition.are_layered(first, second)) return;
    const SharedNames shared = hazard.interposition.shared_names(first, second);
    const size_t count = shared.mixable.size() + shared.parted_by_versions;
    const bool same_version = version_in(hazard.process[first]) == version_in(hazard.process[second]);
    if (count == 0 || 4 * count < shared.smaller_size || !hazard.claim(first, second)) return;

    // Each of two libssl brings its own libcrypto, and that is the same fault.
    const MaybeObject first_user = hazard.process[first].parent;
    const MaybeObject user = hazard.process[second].parent;
    if (first_user != no_object && user != no_object && first_user != user &&
        lineage_of(hazard.process[first_user.value()]) == lineage_of(hazard.process[user.value()]) &&
        hazard.is_claimed(first_user.value(), user.value()))
        return;

    const std::string winner = same_version ? hazard.context.shown(first) : hazard.context.name(first);
    const std::string loser = same_version ? hazard.context.shown(second) : hazard.context.name(second);
    Draft& draft =
        hazard.warn(Code::duplicate_library, same_version ? Cause::two_copies : Cause::two_versions, hazard.target,
                    fmt::format("Two {} of one library are loaded: {} and {}", same_version ? "copies" : "versions",
                                winner, loser));
    draft.finding.library = hazard.process[second].name;
    if (hazard.context.platform().has_two_level_namespace)
        draft.explain(
            "Two-level binding keeps them apart, so each library gets the one that it was linked to. It can still fail "
            "if an object is passed from one to the other.");
    else if (shared.mixable.empty())
        draft.explain(
            "Symbol versions keep them apart, so each library gets the one that it was linked to. It can still fail if "
            "an object is passed from one to the other.");
    else
        draft.explain(
            fmt::format("Symbol versions do not keep them apart. {} is loaded first, so its {} are used even by code "
                        "that was linked to the other.",
                        winner, counted(shared.mixable.size(), "name")));
    hazard.introduce(draft, {first, second});
    hazard.list_symbols(draft, first, shared.mixable);
    if ((same_version &&
         hazard.excuse_same_code(draft, first, second, {shared.mixable.begin(), shared.mixable.end()})) ||
        (same_version && hazard.excuse_stable_copy(draft, first, second)))
        return;
    draft.advise(FixKind::rebuild, user == no_object
                                       ? fmt::format("Use only {}", winner)
                                       : fmt::format("Relink {} against {}, or move everything to the other",
                                                     hazard.context.name(user.value()), winner));
}

}  // namespace

void find_duplicates(HazardCase& hazard) {
    constexpr size_t most_compared = 8;  // Generated libraries may differ by nothing but a number.
    std::map<std::string, std::vector<ObjectId>> by_lineage;
    for (const ObjectId id : hazard.members) {
        if (id == main_program || hazard.process[id].via == Via::shared_cache ||
            !hazard.process[id].binary->can_be_linked_to())
            continue;
        std::vector<ObjectId>& earlier = by_lineage[lineage_of(hazard.process[id])];
        for (const ObjectId other : earlier) check_pair(hazard, other, id);
        if (earlier.size() < most_compared) earlier.push_back(id);
    }
}

}  // namespace libdoctor
