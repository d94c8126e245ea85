#pragma once

#include <set>

#include "diagnose/draft.h"
#include "diagnose/overlap.h"

namespace libdoctor {

/// The target's lookup scope. Libraries that cannot see each other are no rivals, so no rule looks beyond it.
class Scope {
public:
    explicit Scope(const Inquiry& the_inquiry);

    const Inquiry& inquiry;
    const Process& process;
    const std::vector<ObjectId>& members;  ///< In the order of lookup.
    const Overlap overlap;
    Drafts drafts;

    /// Whether the object is the target, or is needed by it. The host's own troubles are not reported.
    bool concerns_target(ObjectId id) const { return of_target_[id]; }

    /// Takes a pair of objects for one rule, so that one cause gives one finding. False if the pair is taken already,
    /// or is none of the target's business.
    bool claim(ObjectId one, ObjectId other);
    bool is_claimed(ObjectId one, ObjectId other) const;

    Draft& warn(Code code, Cause cause, ObjectId file, std::string message);

    /// Says how each side came in. The first is the one that wins.
    void introduce(Draft& draft, const std::vector<ObjectId>& rivals) const;
    void list_symbols(Draft& draft, ObjectId owner, const std::vector<std::string_view>& names) const;

private:
    std::vector<bool> of_target_;
    std::set<std::pair<ObjectId, ObjectId>> claimed_;
};

// runtime_conflicts.cpp
void find_mixed_layers(Scope& scope);
void find_rival_runtimes(Scope& scope);
void find_twins(Scope& scope);

// duplicate_libraries.cpp
void find_duplicates(Scope& scope);

// symbol_conflicts.cpp
void find_split_apis(Scope& scope);
void find_hijacks(Scope& scope);
void find_resized_copies(Scope& scope);

// stub_libraries.cpp
void find_stubs(Scope& scope);

// link_habits.cpp
void find_borrowed_symbols(Scope& scope);
void find_unused_libraries(Scope& scope);
void find_unsafe_paths(Scope& scope);
void find_executable_stacks(Scope& scope);

}  // namespace libdoctor
