#pragma once

#include <unordered_map>

#include "loader/glibc/first_definers.h"
#include "loader/glibc/offers.h"
#include "loader/process.h"

namespace libdoctor {

/// glibc's symbol lookup. The first object in scope with an acceptable definition wins; the library that a reference
/// was linked against plays no part.
class GlibcLookup {
public:
    GlibcLookup(Process& process, OfferMemo& memo, bool prefers_strong)
        : process_(process), memo_(memo), prefers_strong_(prefers_strong) {}

    /// Fills the objects' bindings, in their order. Large ones are looked up on several threads.
    void bind(const std::vector<ObjectId>& objects, const std::vector<ObjectId>& scope, unsigned jobs);

    using LoadedAs = std::function<MaybeObject(std::string_view name)>;
    /// Takes back the bindings that an old loader does not make.
    void apply_old_limits(ObjectId id, std::vector<ObjectId> scope, const LoadedAs& loaded_as);

private:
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
    void take(ObjectId user, ObjectId member, std::span<const Offer> offers, std::vector<uint8_t>& is_settled);
    bool accept(ObjectId user, const Reference& reference, ObjectId member, const Offer& offer, Binding& binding);
    void apply_protection(ObjectId user, uint32_t position, const std::vector<ObjectId>& scope);
    Binding claim_unique(ObjectId user, const Reference& reference, Binding found);
    bool trips_on_missing_versions(ObjectId user, const Reference& reference, ObjectId member);

    Process& process_;
    OfferMemo& memo_;
    bool prefers_strong_;  ///< LD_DYNAMIC_WEAK.

    std::unordered_map<SymbolName, Binding, SymbolName::Hash> unique_;
};

}  // namespace libdoctor
