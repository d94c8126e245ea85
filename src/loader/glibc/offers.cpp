#include "loader/glibc/offers.h"

#include <algorithm>
#include <array>

#include "format/elf/elf_file.h"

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

WantedIndex index_of(std::span<const Wanted> wanted) {
    HashFilter filter(wanted.size() / 2);
    std::vector<HashIndex::Entry> entries;
    entries.reserve(wanted.size());
    for (const Wanted each : wanted) {
        filter.add(each.hash);
        entries.push_back({each.hash >> 1U, each.position});
    }
    return {std::move(filter), HashIndex(entries)};
}

/// The references that hash as one of a file's names does.
std::vector<Wanted> wanted_from(const Bytes& hashes, std::span<const Wanted> all, const WantedIndex& index) {
    std::vector<Wanted> wanted;
    for (uint64_t at = 0; at < hashes.size(); at += 4)
        if (const auto hash = hashes.read<uint32_t>(at); index.filter.may_hold(hash))
            index.positions.find(hash >> 1U, [&](uint32_t position) { wanted.push_back(all[position]); });
    std::ranges::sort(wanted, {}, &Wanted::position);
    wanted.erase(std::ranges::unique(wanted, {}, &Wanted::position).begin(), wanted.end());
    return wanted;
}

constexpr size_t batch = 256;

/// Returns how many are left, at the front. Each step is taken for all at once, so that their cache misses overlap.
size_t keep_known_hashes(const ElfFile& user, std::span<Wanted> wanted, const ElfFile& offering) {
    std::array<uint32_t, batch> symbols;
    size_t kept = 0;
    for (const Wanted each : wanted) {
        symbols[kept] = offering.hash_table().first_with_hash(each.hash);
        if (symbols[kept] == 0) continue;
        offering.symbols().prefetch(symbols[kept]);
        wanted[kept++] = each;
    }
    const std::span<const Reference> references = user.references();
    for (size_t i = 0; i < kept; ++i) {
        offering.symbols().prefetch_name(symbols[i]);
        references[wanted[i].position].name.prefetch();
    }
    return kept;
}

}  // namespace

std::vector<Wanted> wanted_by(const ElfFile& user, uint32_t first, uint32_t end) {
    const std::span<const Reference> references = user.references();
    std::vector<Wanted> wanted(end - first);
    for (uint32_t i = first; i < end; ++i) wanted[i - first] = {references[i].name.hash(), i};
    return wanted;
}

std::optional<Offer> find_offer(const ElfFile& user, uint32_t position, const ElfFile& offering, bool real_only) {
    const Reference& reference = user.references()[position];
    const auto offer_of = [&](uint32_t index, const ElfSymbol& symbol) {
        return Offer{position, index,
                     symbol.is_hidden() || !symbol.has_shared_scope() ? SymbolScope::local : symbol.scope};
    };
    // Most references of a C++ library are to its own definitions, which need no search.
    if (&offering == &user && reference.is_in_own_table)
        if (const ElfSymbol own = user.symbols().at(reference.index); can_define(own, true))
            return offer_of(reference.index, own);

    real_only = real_only || reference.use == Use::call || reference.use == Use::thread_local_data;
    std::optional<Offer> offer;
    unsigned loose_fits = 0;
    offering.hash_table().find(reference.name, [&](uint32_t index, const ElfSymbol& symbol) {
        if (!can_define(symbol, real_only)) return false;
        const Fit fit = version_fit(user.versions().at(reference.version), offering.versions(), index);
        if (fit == Fit::none) return false;
        offer = offer_of(index, symbol);
        loose_fits = fit == Fit::exact ? 0 : loose_fits + 1;
        return fit == Fit::exact;
    });
    return loose_fits > 1 ? std::nullopt : offer;
}

std::vector<Offer> find_offers(const ElfFile& user, std::span<const Wanted> wanted, const ElfFile& offering) {
    const ElfHashTable& table = offering.hash_table();
    const BloomFilter filter = table.filter();
    std::vector<Offer> offers;
    std::array<Wanted, batch> hopeful;
    for (size_t start = 0; start < wanted.size() && !table.is_empty(); start += batch) {
        size_t passed = 0;
        // This has no branch, since none could be predicted.
        for (const Wanted each : wanted.subspan(start, std::min(batch, wanted.size() - start))) {
            hopeful[passed] = each;
            passed += filter.may_hold(each.hash) ? 1U : 0U;
        }
        if (&offering != &user && table.is_gnu())
            passed = keep_known_hashes(user, std::span(hopeful).first(passed), offering);
        for (const Wanted each : std::span(hopeful).first(passed))
            if (const auto offer = find_offer(user, each.position, offering)) offers.push_back(*offer);
    }
    return offers;
}

bool OfferMemo::is_worth_keeping(const OpenedFile& user, bool is_dependency) {
    if (is_dependency && expects_many_) return true;
    std::atomic<bool>& was_bound = users_[user.serial].was_bound;
    return was_bound || was_bound.exchange(true);
}

std::vector<OfferMemo::Offers::Partner> OfferMemo::offers_to(const OpenedFile& user,
                                                             std::span<const OpenedFile* const> scope) {
    return offers_.partners_of(user, scope, [&](const OpenedFile& offering) {
        const User& known = users_[user.serial];
        const std::vector<Wanted>& wanted = known.wanted.get(
            [&] { return wanted_by(*elf_of(user), 0, static_cast<uint32_t>(elf_of(user)->references().size())); });
        // Of the two sides, it is quicker to start from the smaller.
        const std::optional<Bytes> hashes = elf_of(offering)->hash_table().gnu_hashes();
        const bool has_few_names = hashes && hashes->size() < 2 * wanted.size() && offering.serial != user.serial;
        std::vector<Offer> offers =
            has_few_names ? find_offers(*elf_of(user),
                                        wanted_from(*hashes, wanted, known.index.get([&] { return index_of(wanted); })),
                                        *elf_of(offering))
                          : find_offers(*elf_of(user), wanted, *elf_of(offering));
        return offers.empty() ? std::nullopt : std::optional(std::move(offers));
    });
}

}  // namespace libdoctor
