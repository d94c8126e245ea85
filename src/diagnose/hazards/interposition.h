#pragma once

#include <map>
#include <set>
#include <vector>

#include "diagnose/core/context.h"
#include "diagnose/hazards/hazard_memo.h"
#include "support/cache_key.h"

// Names that more than one object defines. Nearly every healthy process has some, so most of the work is leaving out
// the harmless kinds.
namespace libdoctor {

/// A reference that one object would have served, had another not come first.
struct InterposedSymbol {
    ObjectId user;
    ObjectId winner;
    ObjectId loser;  ///< The user itself, or a library that it links to.
    const Reference* reference;

    std::string_view name() const { return reference->name.text(); }
};

struct Rivals {
    ObjectId winner;
    ObjectId loser;

    auto operator<=>(const Rivals&) const = default;
};

/// A reference that none of the user's own libraries could serve.
struct BorrowedSymbol {
    ObjectId user;
    ObjectId lender;
    const Reference* reference;
};

/// The bindings of one lookup hazard, sorted out once for all the rules.
class Interposition {
public:
    Interposition(const Context& context, const std::vector<ObjectId>& members);

    const std::map<Rivals, std::vector<InterposedSymbol>>& interposed_symbols() const { return captures_; }
    const std::vector<BorrowedSymbol>& borrowed_symbols() const { return loans_; }

    bool is_libc(ObjectId id) const { return is_libc_[id]; }
    bool links_to(ObjectId id, ObjectId library) const;
    /// Whether it takes something from `library` that it does not define itself.
    bool imports_from(ObjectId id, ObjectId library) const;
    /// Whether one builds on the other, in which case overriding it is intended.
    bool are_layered(ObjectId one, ObjectId other) const;

    /// Whether the same object files were linked under two names, so that it does not matter which one wins.
    bool have_same_contents(ObjectId one, ObjectId other) const;

    /// Whether both have the same code for each of these names.
    bool have_same_code(ObjectId one, ObjectId other, const std::set<std::string_view>& names) const;

    /// Whether it means anything that a name is defined twice.
    bool is_telling(const Definition& definition) const;
    SharedNames shared_names(ObjectId one, ObjectId other) const;

private:
    /// An object's file, and whether it is the program or libc.
    uint64_t role_of(ObjectId id) const;
    void add(ObjectId user);
    SharedNames compare_exports(ObjectId one, ObjectId other) const;
    SortedBindings sort_out(ObjectId user, const std::vector<ObjectId>& linked) const;
    bool loses_own_definition(const Binary& user, ObjectId winner, const Reference& reference) const;
    bool is_capture(ObjectId winner, const Reference& reference, const Definition& lost) const;

    const Process& process_;
    const HazardMemo* memo_;
    std::vector<ObjectId> libc_;
    std::vector<bool> is_libc_;
    CacheKey libc_digest_;
    std::vector<std::vector<ObjectId>> imports_;
    std::map<Rivals, std::vector<InterposedSymbol>> captures_;
    std::vector<BorrowedSymbol> loans_;
};

}  // namespace libdoctor
