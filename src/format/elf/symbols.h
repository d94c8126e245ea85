#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "format/binary.h"
#include "format/elf/dynamic.h"

namespace libdoctor {

enum class SymbolType : uint8_t { none = 0, object = 1, function = 2, common = 5, tls = 6, indirect_function = 10 };
enum class SymbolScope : uint8_t { local = 0, global = 1, weak = 2, unique = 10 };
enum class Visibility : uint8_t { normal = 0, internal = 1, hidden = 2, protected_ = 3 };

struct ElfSymbol {
    uint32_t name = 0;  ///< An offset into the string table.
    SymbolType type{};
    SymbolScope scope{};
    Visibility visibility{};
    uint16_t section = 0;
    uint64_t value = 0;
    uint64_t size = 0;

    bool is_defined() const { return section != 0; }
    bool is_absolute() const { return section == 0xfff1; }
    bool is_function() const { return type == SymbolType::function || type == SymbolType::indirect_function; }
    bool is_code_or_data() const {
        return type <= SymbolType::function || type == SymbolType::common || type == SymbolType::tls ||
               type == SymbolType::indirect_function;
    }
    bool has_shared_scope() const {
        return scope == SymbolScope::global || scope == SymbolScope::weak || scope == SymbolScope::unique;
    }
    bool is_hidden() const { return visibility == Visibility::hidden || visibility == Visibility::internal; }
};

/// An array of symbols with their names.
class ElfSymbolTable {
public:
    ElfSymbolTable(Bytes entries, Bytes strings, bool wide) : entries_(entries), strings_(strings), wide_(wide) {}

    /// How many symbols would fit. The dynamic table does not state its length.
    uint32_t capacity() const {
        return static_cast<uint32_t>(std::min<uint64_t>(entries_.size() / entry_size(), UINT32_MAX));
    }

    [[gnu::always_inline]] ElfSymbol at(uint32_t index) const {
        const Bytes entry = entries_.slice(index * entry_size(), entry_size(), "a symbol");
        const auto info = entry.read<uint8_t>(wide_ ? 4 : 12);
        return {.name = entry.read<uint32_t>(0),
                .type = static_cast<SymbolType>(info & 0xfU),
                .scope = static_cast<SymbolScope>(info >> 4U),
                .visibility = static_cast<Visibility>(entry.read<uint8_t>(wide_ ? 5 : 13) & 3U),
                .section = entry.read<uint16_t>(wide_ ? 6 : 14),
                .value = entry.word(wide_ ? 8 : 4, wide_),
                .size = entry.word(wide_ ? 16 : 8, wide_)};
    }

    std::string_view name_of(const ElfSymbol& symbol) const { return strings_.string(symbol.name, "a symbol's name"); }
    // Hints to the processor, for a symbol that is in the table:
    void prefetch(uint32_t index) const { __builtin_prefetch(entries_.text().data() + (index * entry_size())); }
    void prefetch_name(uint32_t index) const {
        if (const auto name = entries_.read<uint32_t>(index * entry_size()); name < strings_.size())
            __builtin_prefetch(strings_.text().data() + name);
    }

    /// Only for a symbol that has_name.
    const char* name_start(const ElfSymbol& symbol) const { return &strings_.text()[symbol.name]; }
    bool has_name(const ElfSymbol& symbol) const { return symbol.name != 0 && symbol.name < strings_.size(); }
    bool is_named(const ElfSymbol& symbol, std::string_view name) const {
        return strings_.has_string(symbol.name, name);
    }

private:
    uint64_t entry_size() const { return wide_ ? 24 : 16; }

    Bytes entries_;
    Bytes strings_;
    bool wide_;
};

/// A quick test that rules most names out. Most lookups in most files end here, so it is small enough to copy.
class BloomFilter {
public:
    /// Passes every name.
    BloomFilter() = default;
    /// The number of words must be a power of two.
    BloomFilter(const Bytes& words, uint32_t shift, bool wide, std::endian order);

    bool may_hold(uint32_t hash) const {
        const auto* word = bytes_ + (size_t{hash >> word_shift_ & word_mask_} << (word_shift_ - 3U));
        const auto bit = [&](uint32_t number) {
            return unsigned{word[(number >> 3U & last_byte_) ^ flip_]} >> (number & 7U);
        };
        return (bit(hash) & bit(hash >> shift_) & 1U) != 0;
    }

private:
    static constexpr std::array<uint8_t, 4> all_set{0xff, 0xff, 0xff, 0xff};

    const uint8_t* bytes_ = all_set.data();
    uint32_t word_mask_ = 0;
    uint8_t word_shift_ = 5;
    uint8_t shift_ = 0;
    uint8_t last_byte_ = 3;
    uint8_t flip_ = 0;  ///< Turns a byte's significance into its position.
};

/// Finds dynamic symbols by name through the file's own hash table, as the loaders do.
/// Lookups never throw: in a damaged table they find nothing.
class ElfHashTable {
public:
    ElfHashTable(const ElfLayout& layout, const ElfDynamic& dynamic, const ElfSymbolTable& symbols);

    bool is_gnu() const { return is_gnu_; }
    bool is_empty() const { return bucket_count_ == 0; }
    const BloomFilter& filter() const { return filter_; }

    /// A second test, short of reading any symbol: whether some name has this GNU hash.
    bool has_hash(uint32_t hash) const { return is_gnu_ ? first_with_hash(hash) != 0 : bucket_count_ != 0; }
    /// The first symbol that has it, or 0. Always 0 for a classic table.
    uint32_t first_with_hash(uint32_t hash) const {
        if (!is_gnu_ || bucket_count_ == 0) return 0;
        const auto start = buckets_.read<uint32_t>(uint64_t{hash % bucket_count_} * 4);
        for (uint32_t index = start; index != 0 && covers(index) && index - start < longest_chain; ++index) {
            const auto link = chains_.read<uint32_t>(uint64_t{index - first_} * 4);
            if ((link | 1U) == (hash | 1U)) return index;
            if ((link & 1U) != 0) break;
        }
        return 0;
    }

    /// Calls `visit(index, symbol)` for each symbol of that name, until it returns true.
    template <class Visit>
    void find(const SymbolName& name, Visit visit) const {
        if (!filter_.may_hold(name.hash()) || bucket_count_ == 0) return;
        uint32_t index = first_in_bucket(name);
        for (unsigned steps = 0; index != 0 && index < end_ && steps < longest_chain; ++steps) {
            const uint64_t link = chain_link(index);
            if (!is_gnu_ || (link | 1U) == (name.hash() | 1U)) {
                const ElfSymbol symbol = symbols_.at(index);
                if (symbols_.is_named(symbol, name.text()) && visit(index, symbol)) return;
            }
            if (is_gnu_ && (link & 1U) != 0) return;
            index = is_gnu_ ? index + 1 : static_cast<uint32_t>(link);
        }
    }

    /// A symbol's name with its hash. Names lie scattered over megabytes, so the table's own hash is taken where it has
    /// one.
    SymbolName hashed_name(uint32_t index, const ElfSymbol& symbol) const;

    /// Whether a GNU table has this name's hash for the symbol.
    bool lists(uint32_t index, const SymbolName& name) const {
        return is_gnu_ && covers(index) && filter_.may_hold(name.hash()) &&
               (chain_link(index) | 1U) == (name.hash() | 1U);
    }
    /// Whether a lookup can come across this symbol at all.
    bool covers(uint32_t index) const { return bucket_count_ != 0 && index >= first_ && index < end_; }

    /// The half-open range of symbols that the table covers.
    std::pair<uint32_t, uint32_t> covered() const;

    /// Four bytes for each of those symbols, of which the lowest bit means nothing. A classic table has no hashes.
    std::optional<Bytes> gnu_hashes() const;

private:
    // Linkers keep chains to a few dozen. The bound stops cycles, and chains that would make lookups quadratic.
    static constexpr unsigned longest_chain = 2048;

    void read_gnu(const Bytes& table, std::endian order);
    void read_classic(const Bytes& table, Cpu cpu);
    uint32_t first_in_bucket(const SymbolName& name) const;
    uint64_t entry(const Bytes& array, uint64_t index) const {
        return array.word(index * entry_size_, entry_size_ == 8);
    }
    uint64_t chain_link(uint32_t index) const { return entry(chains_, index - first_); }

    const ElfSymbolTable& symbols_;
    BloomFilter filter_;
    Bytes buckets_;
    Bytes chains_;

    uint32_t bucket_count_ = 0;
    uint32_t first_ = 0;  ///< The symbol that the first chain entry belongs to.
    uint32_t end_ = 0;    ///< From here on, a symbol or its chain entry would lie outside the file.
    uint64_t entry_size_ = 4;
    bool wide_;
    bool is_gnu_ = false;
};

}  // namespace libdoctor
