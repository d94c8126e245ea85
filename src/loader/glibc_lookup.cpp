#include "loader/glibc_lookup.h"

#include <algorithm>

namespace libdoctor {
namespace {

enum class Fit : uint8_t { none, exact, if_alone };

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

void GlibcLookup::set_scope(const std::vector<ObjectId>& scope) {
    scope_.clear();
    for (const ObjectId id : scope) scope_.push_back({id, &process_[id].elf()});
}

void GlibcLookup::bind(ObjectId id) {
    const ElfFile& file = process_[id].elf();
    const bool symbolic = file.flags().symbolic && id != main_program;
    if (symbolic) scope_.insert(scope_.begin(), {id, &file});

    std::vector<Binding>& bindings = process_.objects[id].bindings;
    bindings.reserve(file.references().size());
    for (const Reference& reference : file.references()) {
        const bool needs_real_definition = reference.use == Use::call || reference.use == Use::thread_local_data;
        bindings.push_back(
            resolve({id, reference, file.versions().at(reference.version), needs_real_definition}, scope_));
    }
    if (symbolic) scope_.erase(scope_.begin());
}

Binding GlibcLookup::resolve(const Query& query, std::span<const Member> scope) {
    const Match match = first_in(query, scope);
    const ObjectId provider = match.binding.provider;
    if (provider == no_object || provider == query.from) return match.binding;

    if (query.reference.is_protected) {
        // The owner keeps its own, unless all that stands before it is a program's stub.
        const ObjectId real = first_in({query.from, query.reference, query.version, true}, scope).binding.provider;
        if (real != no_object && real != query.from) return {query.from, query.reference.index};
    }
    if (query.reference.use == Use::copy && match.symbol.visibility == Visibility::protected_ &&
        process_[provider].elf().notes().needs_indirect_access && process_.runtime->release >= 35)
        process_.refusals.push_back({.flaw = Flaw::copied_protected_symbol,
                                     .loader_says = "error due to GNU_PROPERTY_1_NEEDED_INDIRECT_EXTERN_ACCESS",
                                     .detail = std::string(query.reference.name.text),
                                     .path = process_[query.from].path});
    return match.binding;
}

GlibcLookup::Match GlibcLookup::first_in(const Query& query, std::span<const Member> scope) {
    Match weak;
    const uint32_t hash = query.reference.name.hash;
    for (const Member& member : scope) {
        if (!member.file->hash_table().may_hold(hash)) continue;
        if (query.reference.use == Use::copy && member.id == main_program) continue;
        std::optional<Match> match = match_in(query, member);
        if (!match) continue;
        if (trips_on_missing_versions(query, member)) return {};
        if (match->symbol.is_hidden() || !match->symbol.has_shared_scope()) continue;

        if (match->symbol.scope == SymbolScope::unique) match->binding = claim_unique(query, match->binding);
        if (!prefers_strong_ || match->symbol.scope != SymbolScope::weak) return *match;
        if (weak.binding.provider == no_object) weak = *match;
    }
    return weak;
}

std::optional<GlibcLookup::Match> GlibcLookup::match_in(const Query& query, const Member& member) {
    std::optional<Match> match;
    unsigned loose_fits = 0;
    member.file->hash_table().find(query.reference.name, [&](uint32_t index, const ElfSymbol& symbol) {
        if (!can_define(symbol, query.needs_real_definition)) return false;
        const Fit fit = version_fit(query.version, member.file->versions(), index);
        if (fit == Fit::none) return false;
        match = Match{{member.id, index}, symbol};
        loose_fits = fit == Fit::exact ? 0 : loose_fits + 1;
        return fit == Fit::exact;
    });
    return loose_fits > 1 ? std::nullopt : match;
}

// The first definition to be bound serves the whole process, across RTLD_LOCAL and whatever its version.
Binding GlibcLookup::claim_unique(const Query& query, Binding found) {
    const bool is_copy = query.reference.use == Use::copy;
    const Binding first = is_copy ? Binding{query.from, query.reference.index} : found;
    const auto entry = unique_.try_emplace(query.reference.name.text, first).first;
    return is_copy ? found : entry->second;
}

// Before 2.41, an assertion fails where the very library that a version was recorded for has no version tables.
bool GlibcLookup::trips_on_missing_versions(const Query& query, const Member& member) {
    if (query.version.file.empty() || member.file->versions().in_use() || process_.runtime->release >= 41) return false;
    for (VersionMiss& miss : process_.version_misses) {
        if (miss.requester != query.from || miss.library != member.id || miss.version != query.version.name) continue;
        miss.fatal = true;
        return true;
    }
    return false;
}

}  // namespace libdoctor
