// Names that dyld finds here, and not everywhere.
#include <fmt/format.h>

#include "diagnose/fixes/proposals.h"
#include "diagnose/hazards/rules.h"
#include "support/escape.h"
#include "support/paths.h"

namespace libdoctor {
namespace {

/// The needs of the target's own files that a search has met.
std::vector<const Request*> searched_needs(const HazardCase& hazard) {
    std::vector<const Request*> needs;
    for (const ObjectId id : hazard.members)
        for (const RequestId need : hazard.process[id].needs)
            if (const Request& request = hazard.process.requests[need];
                hazard.concerns_target(id) && request.object != no_object && !request.attempts.empty())
                needs.push_back(&request);
    return needs;
}

}  // namespace

void find_relative_names(HazardCase& hazard) {
    for (const Request* need : searched_needs(hazard)) {
        if (need->attempts.back().via != Via::path || is_absolute(need->name) || need->name.starts_with('@')) continue;
        Draft& draft = hazard.warn(Code::unsafe_search_path, Cause::relative, need->requester,
                                   fmt::format("{} asks for {}, which dyld looks for in the working directory",
                                               hazard.context.name(need->requester), need->name));
        draft.finding.library = need->name;
        draft.explain("It loads only when it is started there, and whoever can write there can run code in it.");
        const std::string user = hazard.context.path_of(need->requester);
        const std::string way = relative_path(directory_of(user), hazard.context.path_of(need->object.value()));
        advise_install_name_tool(
            draft, "Change the reference to a relative one",
            fmt::format("-change {} {}", shell_word(need->name), shell_word("@loader_path/" + way)), user);
    }
}

void find_names_in_other_case(HazardCase& hazard) {
    for (const Request* need : searched_needs(hazard)) {
        if (!need->attempts.back().differs_in_case || need->attempts.back().outcome != Outcome::taken) continue;
        Draft& draft = hazard.warn(
            Code::library_not_found, Cause::letter_case, need->requester,
            fmt::format("{} asks for {}, and {} differs in letter case", hazard.context.name(need->requester),
                        need->name, hazard.context.shown(need->object.value())));
        draft.finding.severity = Severity::note;
        draft.finding.library = need->name;
        draft.explain("Most Mac volumes ignore case. On one that does not, this is not found.");
        draft.advise(FixKind::rebuild, "Spell the two alike");
    }
}

}  // namespace libdoctor
