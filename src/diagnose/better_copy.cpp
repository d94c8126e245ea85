#include "diagnose/better_copy.h"

#include <fmt/format.h>

#include "diagnose/remedies.h"
#include "knowledge/libraries.h"
#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {
namespace {

void explain_loss(Draft& draft, const Inquiry& inquiry, ObjectId needy, ObjectId library) {
    const Object& winner = inquiry.process[library];
    const Request& request = inquiry.process.requests[winner.request];
    if (inquiry.is_preloaded(library)) {
        draft.explain(fmt::format("The other copy wins because {} loads it first.", rule_of(inquiry, library)));
        return draft.propose({FixKind::environment, "Do not preload the other copy"},
                             remove_from(std::string(inquiry.launch.preload_variable()), request.name));
    }
    const Attempt& found = request.attempts.back();
    if (request.requester == needy) {
        draft.explain(fmt::format("The other copy wins because {} leads to it first.", describe_rule(inquiry, found)));
    } else {
        const std::string asker = request.purpose == Purpose::open ? "the program opened it"
                                                                   : inquiry.name(request.requester) + " asked for it";
        draft.explain(
            fmt::format("The other copy wins because {} first, and found it through {}. A name is loaded only once.",
                        asker, describe_rule(inquiry, found)));
    }
    if (found.via == Via::library_path || found.via == Via::dyld_path)
        draft.propose({FixKind::environment, fmt::format("Take {} out of {}", found.entry, name_of(found.via))},
                      remove_from_library_path(found.entry));
}

}  // namespace

std::optional<BetterCopy> find_better_copy(const Inquiry& inquiry, const Survey& survey, ObjectId library,
                                           const CopyTest& is_better) {
    const Object& winner = inquiry.process[library];
    const std::string_view name = winner.true_name();
    if (winner.request == no_request || is_part_of_libc(name) || library == inquiry.target()) return std::nullopt;
    for (const Survey::File& other : survey.files) {
        if (!other.path.ends_with(name) || base_name(other.path) != name) continue;
        BinaryPointer copy = inquiry.usable_library(other.path);
        if (copy && !inquiry.files().is_same_file(other.path, winner.path) && is_better(*copy))
            return BetterCopy{other.path, std::move(copy)};
    }
    return std::nullopt;
}

void blame_shadowing(Draft& draft, const Inquiry& inquiry, ObjectId needy, ObjectId library,
                     const std::string& better) {
    const Object& winner = inquiry.process[library];
    draft.finding.cause = Cause::shadowed;
    draft.explain(fmt::format("The copy at {} would do.", better));
    draft.relate(winner.path, Role::winner);
    draft.relate(better, Role::shadowed);
    explain_loss(draft, inquiry, needy, library);
    propose_library_path(draft, directory_of(better), "Have the loader find the good copy first");
    propose_preload(draft, better, "Load the good copy first");
    if (winner.stage > 0 && winner.stage < inquiry.process[needy].stage)
        draft.advise(FixKind::rebuild,
                     fmt::format("Or have the program open {} before the others", inquiry.name(inquiry.target())));
    draft.advise(FixKind::install, fmt::format("Or update or remove {}", inquiry.where(library)));
    draft.repair = Repair{.needed = winner.name, .directory = directory_of(better), .must_come_first = true};
}

}  // namespace libdoctor
