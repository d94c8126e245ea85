#include "loader/glibc_lookup.h"

#include <algorithm>

namespace libdoctor {
namespace {

enum class Fit : uint8_t { none, exact, if_alone };

/// A reference that is not bound yet.
struct Pending {
    uint32_t hash;
    uint32_t position;
};

/// Takes out those that pass the filter. It has no branch, since none could be predicted.
std::span<Pending> take_hopeful(std::vector<Pending>& pending, std::span<Pending> hopeful, const BloomFilter filter) {
    size_t passed = 0;
    size_t kept = 0;
    for (const Pending each : pending) {
        const size_t passes = filter.may_hold(each.hash) ? 1 : 0;
        hopeful[passed] = each;
        pending[kept] = each;
        passed += passes;
        kept += 1 - passes;
    }
    pending.resize(kept);
    return hopeful.first(passed);
}

bool can_define(const ElfSymbol& symbol, bool needs_real_definition) {
    // A program that takes a function's address lists it as undefined, with its stub as the value. That stub is then
    // the function's address for everybody.
    if (needs_real_definition && !symbol.is_defined()) return false;
    return symbol.is_code_or_data() && (symbol.value != 0 || symbol.is_absolute() || symbol.type == SymbolType::tls);
}

Fit version_fit(const ElfVersion& wanted, const ElfVersions& versions, uint32_t symbol) {
    if (!versions.in_use()) return Fit::exact;
    const uint16_t index = versions.of_symbol(symbol);
    const bool hidden = (index & ElfVersions::hidden_bit) != 0;
    if (wanted.hash != 0) {
        const ElfVersion& offered = versions.at(index);
        const bool unversioned = offered.hash == 0 && !hidden && !wanted.hidden;
        return unversioned || offered.same_as(wanted) ? Fit::exact : Fit::none;
    }
    // A reference without a version predates them all, and so takes the oldest: index 2, even if hidden.
    if ((index & ElfVersions::index_bits) <= 2) return Fit::exact;
    return hidden ? Fit::none : Fit::if_alone;
}

}  // namespace

// All references go through the scope together. That gives what asking one by one would, and keeps one file's
// tables in the processor's cache at a time.
void GlibcLookup::bind(ObjectId id, std::vector<ObjectId> scope) {
    const ElfFile& file = process_[id].elf();
    if (file.flags().symbolic && id != main_program) scope.insert(scope.begin(), id);
    const std::span<const Reference> references = file.references();
    const auto query_for = [&](const Reference& reference) {
        const bool needs_real_definition = reference.use == Use::call || reference.use == Use::thread_local_data;
        return Query{id, reference, file.versions().at(reference.version), needs_real_definition};
    };

    std::vector<Binding>& bindings = process_.objects[id].bindings;
    bindings.resize(references.size());
    std::vector<Pending> pending(references.size());
    for (uint32_t i = 0; i < references.size(); ++i) pending[i] = {references[i].name.hash(), i};
    std::vector<Pending> room(references.size());
    for (const ObjectId member : scope) {
        if (pending.empty()) break;
        const ElfFile& offering = process_[member].elf();
        for (const Pending& each : take_hopeful(pending, room, offering.hash_table().filter())) {
            const bool is_worth_asking = member == id || offering.hash_table().has_hash(each.hash);
            if (!is_worth_asking ||
                !offer(query_for(references[each.position]), member, offering, bindings[each.position]))
                pending.push_back(each);
        }
    }
    for (size_t i = 0; i < references.size(); ++i)
        if (references[i].is_protected || references[i].use == Use::copy)
            apply_protection(query_for(references[i]), scope, bindings[i]);
}

/// Asks one object of the scope. True if that ends the lookup.
bool GlibcLookup::offer(const Query& query, ObjectId member, const ElfFile& file, Binding& binding) {
    if (query.reference.use == Use::copy && member == main_program) return false;
    const std::optional<Match> match = match_in(query, member, file);
    if (!match) return false;
    if (trips_on_missing_versions(query, member, file)) return true;
    if (match->symbol.is_hidden() || !match->symbol.has_shared_scope()) return false;

    const bool is_final = !prefers_strong_ || match->symbol.scope != SymbolScope::weak;
    if (is_final || binding.provider == no_object) binding = {member, match->index};
    if (match->symbol.scope == SymbolScope::unique) binding = claim_unique(query, binding);
    return is_final;
}

std::optional<GlibcLookup::Match> GlibcLookup::match_in(const Query& query, ObjectId member, const ElfFile& file) {
    // Most references of a C++ library are to its own definitions, which need no search.
    const Reference& reference = query.reference;
    if (member == query.from && reference.defined_here && file.hash_table().covers(reference.index))
        if (const ElfSymbol own = file.symbols().at(reference.index); can_define(own, true))
            return Match{reference.index, own};

    std::optional<Match> match;
    unsigned loose_fits = 0;
    file.hash_table().find(reference.name, [&](uint32_t index, const ElfSymbol& symbol) {
        if (!can_define(symbol, query.needs_real_definition)) return false;
        const Fit fit = version_fit(query.version, file.versions(), index);
        if (fit == Fit::none) return false;
        match = Match{index, symbol};
        loose_fits = fit == Fit::exact ? 0 : loose_fits + 1;
        return fit == Fit::exact;
    });
    return loose_fits > 1 ? std::nullopt : match;
}

void GlibcLookup::apply_protection(const Query& query, const std::vector<ObjectId>& scope, Binding& binding) {
    if (binding.provider == no_object || binding.provider == query.from) return;
    if (query.reference.is_protected) {
        // The owner keeps its own, unless all that stands before it is a program's stub.
        Binding real;
        for (const ObjectId member : scope)
            if (offer({query.from, query.reference, query.version, true}, member, process_[member].elf(), real)) break;
        if (real.provider != no_object && real.provider != query.from) binding = {query.from, query.reference.index};
        return;
    }
    const ElfFile& owner = process_[binding.provider].elf();
    if (owner.notes().needs_indirect_access && process_.runtime->release >= 35 &&
        owner.symbols().at(binding.definition).visibility == Visibility::protected_)
        process_.refusals.push_back({.flaw = Flaw::copied_protected_symbol,
                                     .loader_says = "error due to GNU_PROPERTY_1_NEEDED_INDIRECT_EXTERN_ACCESS",
                                     .detail = std::string(query.reference.name.text()),
                                     .path = process_[query.from].path});
}

// The first definition to be bound serves the whole process, across RTLD_LOCAL and whatever its version.
Binding GlibcLookup::claim_unique(const Query& query, Binding found) {
    const bool is_copy = query.reference.use == Use::copy;
    const Binding first = is_copy ? Binding{query.from, query.reference.index} : found;
    const auto entry = unique_.try_emplace(query.reference.name.text(), first).first;
    return is_copy ? found : entry->second;
}

// Before 2.41, an assertion fails where the very library that a version was recorded for has no version tables.
bool GlibcLookup::trips_on_missing_versions(const Query& query, ObjectId member, const ElfFile& file) {
    if (query.version.file.empty() || file.versions().in_use() || process_.runtime->release >= 41) return false;
    for (VersionMiss& miss : process_.version_misses) {
        if (miss.requester != query.from || miss.library != member || miss.version != query.version.name) continue;
        miss.fatal = true;
        return true;
    }
    return false;
}

}  // namespace libdoctor
