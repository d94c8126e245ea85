#pragma once

#include <optional>
#include <span>
#include <vector>

#include "format/elf/elf_file.h"
#include "format/file_store.h"
#include "format/pair_memo.h"
#include "support/hash_filter.h"
#include "support/hash_index.h"

namespace libdoctor {

// What one file has for the references of another. That depends on nothing but the two files.

/// The definition that glibc would accept for one reference, if it got as far as this file.
struct Offer {
    uint32_t position;  ///< Among the user's references.
    uint32_t definition;
    SymbolScope scope;  ///< `local` for one that is found, and then passed over.
};

/// A reference with its hash at hand.
struct Wanted {
    uint32_t hash;
    uint32_t position;
};

/// All the references of a file, by their hashes without the lowest bit.
struct WantedIndex {
    HashFilter filter;
    HashIndex positions;
};

/// For a range of its references.
std::vector<Wanted> wanted_by(const ElfFile& user, uint32_t first, uint32_t end);

/// With `real_only`, a program's stub for a function never counts.
std::optional<Offer> find_offer(const ElfFile& user, uint32_t position, const ElfFile& offering,
                                bool real_only = false);
std::vector<Offer> find_offers(const ElfFile& user, std::span<const Wanted> wanted, const ElfFile& offering);

/// Keeps the offers to libraries that load in many processes. Safe from several threads.
class OfferMemo {
public:
    using Offers = PairMemo<std::vector<Offer>>;

    /// False the first time for each user: asking only about what is still unbound is quicker, if the answer is
    /// never needed again.
    bool is_worth_keeping(const OpenedFile& user, bool is_dependency);

    /// From now on, a dependency is worth it the first time.
    void expect_many_processes() { expects_many_ = true; }

    /// The files of the scope that have any offers, each with those to all the user's references.
    std::vector<Offers::Partner> offers_to(const OpenedFile& user, std::span<const OpenedFile* const> scope);

private:
    struct User {
        std::atomic<bool> was_bound = false;
        Lazy<std::vector<Wanted>> wanted;
        Lazy<WantedIndex> index;
    };

    ConcurrentMap<uint32_t, User> users_;  ///< By serial.
    Offers offers_;
    std::atomic<bool> expects_many_ = false;
};

}  // namespace libdoctor
