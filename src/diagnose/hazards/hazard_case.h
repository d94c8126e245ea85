#pragma once

#include <set>

#include "diagnose/core/draft.h"
#include "diagnose/hazards/hazards.h"
#include "diagnose/hazards/interposition.h"

namespace libdoctor {

/// The target's lookup hazard. Libraries that cannot see each other are no rivals, so no rule looks beyond it.
class HazardCase {
public:
    HazardCase(const Context& the_context, Hazards the_wanted);

    const Context& context;
    const Hazards wanted;
    const ObjectId target;
    const Process& process;
    const std::vector<ObjectId>& members;  ///< In the order of lookup.
    const Interposition interposition;
    Drafts drafts;

    static bool is_settled() { return false; }

    /// Whether the object is the target, or is needed by it. The host's own troubles are not reported.
    bool concerns_target(ObjectId id) const { return of_target_[id]; }

    /// Takes a pair of objects for one rule, so that one cause gives one finding. False if the pair is taken already,
    /// or is none of the target's business.
    bool claim(ObjectId one, ObjectId other);
    bool is_claimed(ObjectId one, ObjectId other) const;

    Draft& warn(Code code, Cause cause, ObjectId file, std::string message);

    /// Says how each side came in. The first is the one that wins.
    void introduce(Draft& draft, const std::vector<ObjectId>& rivals) const;
    /// Makes the finding a note if both sides have the same code for the names, and returns whether they do.
    bool excuse_same_code(Draft& draft, ObjectId winner, ObjectId loser, const std::set<std::string_view>& names) const;
    /// The same, if the loser is or holds a copy of the winner, and the winner can stand in for that.
    bool excuse_stable_copy(Draft& draft, ObjectId winner, ObjectId loser) const;
    /// Whether it is there to take over the functions of others.
    bool intercepts(ObjectId id) const;
    /// Whether nothing in the scope takes any symbol from the object.
    bool is_idle(ObjectId id) const;

    void list_symbols(Draft& draft, ObjectId owner, const std::vector<std::string_view>& names) const;

private:
    std::vector<bool> of_target_;
    std::set<std::pair<ObjectId, ObjectId>> claimed_;
};

}  // namespace libdoctor
