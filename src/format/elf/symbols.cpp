#include "format/elf/symbols.h"

#include <algorithm>

namespace libdoctor {
namespace {

uint32_t classic_hash(std::string_view name) {
    uint32_t hash = 0;
    for (const char c : name) {
        hash = (hash << 4U) + static_cast<unsigned char>(c);
        hash = (hash ^ (hash >> 24U & 0xf0U)) & 0x0fffffffU;
    }
    return hash;
}

}  // namespace

BloomFilter::BloomFilter(const Bytes& words, uint32_t shift, bool wide, std::endian order)
    : bytes_(reinterpret_cast<const uint8_t*>(words.text().data())),
      word_mask_(static_cast<uint32_t>(words.size() / (wide ? 8 : 4)) - 1),
      word_shift_(wide ? 6 : 5),
      shift_(static_cast<uint8_t>(shift & 31U)),
      last_byte_(wide ? 7 : 3),
      flip_(order == std::endian::big ? last_byte_ : 0) {}

ElfHashTable::ElfHashTable(const ElfLayout& layout, const ElfDynamic& dynamic, const ElfSymbolTable& symbols)
    : symbols_(symbols), wide_(layout.wide()) {
    if (dynamic.has(Tag::gnu_hash))
        read_gnu(dynamic.table(Tag::gnu_hash, "the symbol hash table"), layout.architecture().order);
    else if (dynamic.has(Tag::hash))
        read_classic(dynamic.table(Tag::hash, "the symbol hash table"), layout.architecture().cpu);
    end_ = static_cast<uint32_t>(std::min<uint64_t>(symbols.capacity(), first_ + (chains_.size() / entry_size_)));
}

void ElfHashTable::read_gnu(const Bytes& table, std::endian order) {
    constexpr std::string_view what = "the symbol hash table";
    is_gnu_ = true;
    bucket_count_ = table.read<uint32_t>(0, what);
    first_ = table.read<uint32_t>(4, what);
    const auto bloom_words = table.read<uint32_t>(8, what);

    if (bucket_count_ == 0) return;
    if (!std::has_single_bit(bloom_words)) throw Malformed("the size of its symbol hash filter is no power of two");
    const Bytes bloom = table.slice(16, uint64_t{bloom_words} * (wide_ ? 8 : 4), what);
    filter_ = BloomFilter(bloom, table.read<uint32_t>(12), wide_, order);
    buckets_ = table.slice(16 + bloom.size(), uint64_t{bucket_count_} * 4, what);
    chains_ = table.from(16 + bloom.size() + buckets_.size(), what);
}

void ElfHashTable::read_classic(const Bytes& table, Cpu cpu) {
    constexpr std::string_view what = "the symbol hash table";
    constexpr Cpu alpha{0x9026};
    if (wide_ && (cpu == Cpu::s390 || cpu == alpha)) entry_size_ = 8;
    bucket_count_ = static_cast<uint32_t>(entry(table, 0));
    buckets_ = table.slice(2 * entry_size_, bucket_count_ * entry_size_, what);
    const Bytes rest = table.from((2 * entry_size_) + buckets_.size(), what);
    chains_ = rest.slice(0, std::min(entry(table, 1), rest.size() / entry_size_) * entry_size_, what);
}

uint32_t ElfHashTable::first_in_bucket(const SymbolName& name) const {
    const uint32_t hash = is_gnu_ ? name.hash() : classic_hash(name.text());
    const auto index = static_cast<uint32_t>(entry(buckets_, hash % bucket_count_));
    return index < first_ ? 0 : index;
}

// A chain entry is the hash without its lowest bit. Symbols are sorted by bucket, and so the symbol's place shows that
// bit.
SymbolName ElfHashTable::hashed_name(uint32_t index, const ElfSymbol& symbol) const {
    if (!is_gnu_ || !covers(index) || !symbol.is_defined() || !symbols_.has_name(symbol))
        return symbols_.name_of(symbol);
    const uint32_t odd = chains_.read<uint32_t>(uint64_t{index - first_} * 4) | 1U;
    const uint32_t bucket = odd % bucket_count_;
    if (bucket == 0) return symbols_.name_of(symbol);
    const auto start = buckets_.read<uint32_t>(uint64_t{bucket} * 4);
    return {symbols_.name_start(symbol), start != 0 && start <= index ? odd : odd - 1};
}

std::pair<uint32_t, uint32_t> ElfHashTable::covered() const {
    if (!is_gnu_) return {0, end_};
    uint32_t last = 0;
    // Symbols are sorted by bucket, so the last chain is that of the last bucket in use.
    for (uint32_t bucket = bucket_count_; bucket > 0 && last == 0; --bucket)
        last = static_cast<uint32_t>(entry(buckets_, bucket - 1));
    if (last == 0 || last < first_) return {0, 0};
    while (last < end_ && (chain_link(last) & 1U) == 0) ++last;
    return {first_, last < end_ ? last + 1 : end_};
}

std::optional<Bytes> ElfHashTable::gnu_hashes() const {
    if (!is_gnu_ && !is_empty()) return std::nullopt;
    const auto [first, end] = covered();
    return is_empty() || end <= first ? Bytes() : chains_.slice(0, uint64_t{end - first} * 4, "the symbol hash table");
}

}  // namespace libdoctor
