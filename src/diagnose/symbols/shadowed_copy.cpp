#include "diagnose/symbols/shadowed_copy.h"

#include <fmt/format.h>

#include "diagnose/core/search_paths.h"
#include "diagnose/fixes/proposals.h"
#include "diagnose/fixes/unsafe_fixes.h"
#include "knowledge/libraries.h"
#include "support/paths.h"

namespace libdoctor {
namespace {

void explain_loss(Draft& draft, const Context& context, ObjectId needy, ObjectId library) {
    const Request& request = context.process.requests[context.process[library].request.value()];
    if (context.is_preloaded(library)) {
        draft.explain(fmt::format("The other copy is used because {} loads it first.", rule_of(context, library)));
        return draft.propose({FixKind::environment, "Do not preload the other copy"},
                             remove_from(std::string(context.platform().preload_variable), request.name));
    }
    const Attempt& found = request.attempts.back();
    if (request.requester == needy) {
        draft.explain(
            fmt::format("The other copy is used because {} leads to it first.", describe_rule(context, found)));
    } else {
        const std::string asker = request.purpose == Purpose::open ? "the program opened it"
                                                                   : context.name(request.requester) + " asked for it";
        draft.explain(
            fmt::format("The other copy is used because {} first, and found it through {}. A name is loaded only once.",
                        asker, describe_rule(context, found)));
    }
    if (found.via == Via::library_path || found.via == Via::dyld_path)
        draft.propose({FixKind::environment, fmt::format("Remove {} from {}", found.entry, name_of(found.via))},
                      remove_from_library_path(found.entry));
}

}  // namespace

std::optional<ShadowedCopy> find_shadowed_copy(const Context& context, const NearbyResults& survey, ObjectId library,
                                               const CopyTest& is_better) {
    const Object& winner = context.process[library];
    const std::string_view name = winner.true_name();
    if (context.process.attempt_for(library) == nullptr || is_part_of_libc(name) || library == context.target())
        return std::nullopt;
    for (const NearbyResults::File& other : survey.starting_with(name)) {
        if (!base_name(other.path).starts_with(name) || is_off_limits(context, other.path)) continue;
        BinaryPointer copy = context.usable_library(other.path);
        // One with a longer name counts where only its link is gone.
        const bool has_name =
            base_name(other.path) == name ||
            (copy && copy->soname() == name && !context.files().is_file(join_path(directory_of(other.path), name)));
        if (copy && has_name && !context.files().is_same_file(other.path, winner.path) && is_better(*copy))
            return ShadowedCopy{other.path, std::move(copy)};
    }
    return std::nullopt;
}

void blame_shadowing(Draft& draft, const Context& context, ObjectId needy, ObjectId library,
                     const std::string& better) {
    const Object& winner = context.process[library];
    draft.finding.cause = Cause::shadowed;
    draft.explain(fmt::format("The copy at {} would do.", context.shown(better)));
    draft.relate(winner.path, Role::winner);
    draft.relate(better, Role::shadowed);
    const std::string link = join_path(directory_of(better), winner.true_name());
    if (link != better) {
        draft.explain(
            fmt::format("The loader searches by name, and the link {} to it is missing.", context.shown(link)));
        propose_link(draft, context, link, std::string(base_name(better)));
    }
    explain_loss(draft, context, needy, library);
    propose_library_path(draft, directory_of(better), "Put the good copy first on the search path");
    propose_preload(draft, better, "Load the good copy first");
    if (const Attempt* found = context.process.attempt_for(library); found->owner != no_object && link == better)
        propose_run_path(draft, context, found->owner.value(), directory_of(better));
    if (winner.stage > 0 && winner.stage < context.process[needy].stage) {
        draft.advise(FixKind::rebuild, fmt::format("Make the program open {} before the others",
                                                   context.name(context.target().value_or(needy))));
        draft.proposals.back().remedy = Remedy::workaround;
    }
    draft.advise_replacing(winner.path, fmt::format("Update or remove {}", context.shown(library)));
    draft.repair = Repair{.needed = winner.name, .directory = directory_of(better), .must_come_first = true};
}

}  // namespace libdoctor
