#pragma once

#include <memory_resource>
#include <unordered_map>

#include "loader/glibc/first_definers.h"
#include "loader/glibc/offers.h"
#include "loader/process.h"

namespace libdoctor {

/// What one file's references take from the offers of its scope.
struct Choice {
    Bindings bindings;
    std::vector<uint32_t> sources;  ///< For each provider, its position among those with offers.
    std::vector<uint32_t> unique;   ///< The positions that took a unique symbol. Those may be claimed already.
};

/// By a digest of the offers, in their order.
using ChoiceMemo = Memo<uint64_t, Choice>;

/// glibc's symbol lookup. The first object in scope with an acceptable definition wins; the library that a reference
/// was linked against plays no part.
class GlibcLookup {
public:
    GlibcLookup(Process& process, OfferMemo& offers, const ChoiceMemo& choices, std::pmr::memory_resource& arena,
                bool prefers_strong)
        : process_(process), offers_(offers), choices_(choices), prefers_strong_(prefers_strong), unique_(&arena) {}

    /// Fills the objects' bindings, in their order. Large ones are looked up on several threads.
    void bind(const std::vector<ObjectId>& objects, const std::vector<ObjectId>& scope);

    using LoadedAs = std::function<MaybeObject(std::string_view name)>;
    /// Takes back the bindings that an old loader does not make.
    void apply_old_limits(ObjectId id, std::vector<ObjectId> scope, const LoadedAs& loaded_as);

private:
    /// What one member of the scope has for a user.
    struct Source {
        ObjectId member;
        std::span<const Offer> offers;
    };

    /// Some references of one object, and then what the scope offers them.
    struct Batch {
        ObjectId user;
        uint32_t first;
        uint32_t end;
        std::vector<std::pair<ObjectId, std::vector<Offer>>> offers;
    };

    bool prefers_itself(ObjectId id) const { return process_[id].elf().flags().symbolic && id != main_program; }
    std::vector<ObjectId> scope_of(ObjectId user, std::vector<ObjectId> scope) const;
    bool ends_lookup(const Reference& reference, ObjectId member, const Offer& offer) const;
    void look_up(Batch& batch, const std::vector<ObjectId>& scope, std::span<const OpenedFile* const> files,
                 const FirstDefiners& definers) const;

    std::vector<Source> remembered_sources(ObjectId user, const std::vector<ObjectId>& scope,
                                           std::span<const OpenedFile* const> files);
    Choice choose(ObjectId user, std::span<const Source> sources);
    void bind_to(ObjectId user, std::span<const Source> sources, const Choice& choice);
    const Choice& remembered_choice(ObjectId user, std::span<const Source> sources);
    void claim_unique(ObjectId user, std::span<const uint32_t> positions);
    Binding claim_unique(ObjectId user, const Reference& reference, Binding found);

    bool take(ObjectId user, const Reference& reference, ObjectId member, const Offer& offer, Binding& binding);
    bool accept(ObjectId user, const Reference& reference, ObjectId member, const Offer& offer, Binding& binding);
    void apply_protection(ObjectId user, const std::vector<ObjectId>& scope);
    bool trips_on_missing_versions(ObjectId user, const Reference& reference, ObjectId member);

    Process& process_;
    OfferMemo& offers_;
    const ChoiceMemo& choices_;
    bool prefers_strong_;  ///< LD_DYNAMIC_WEAK.

    std::pmr::unordered_multimap<uint32_t, std::pair<SymbolName, Binding>> unique_;  ///< By hash.
};

}  // namespace libdoctor
