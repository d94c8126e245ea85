#pragma once

#include <bit>
#include <cstdint>
#include <vector>

namespace libdoctor {

/// Rules out most hashes that were not added, with one bit each.
class HashFilter {
public:
    HashFilter() : HashFilter(0) {}
    explicit HashFilter(size_t count) : words_(std::bit_ceil(count + 1)) {}

    void add(uint32_t hash) { words_[word_of(hash)] |= bit_of(hash); }
    bool may_hold(uint32_t hash) const { return (words_[word_of(hash)] & bit_of(hash)) != 0; }

private:
    // The lowest bit plays no part, as ELF's hash tables do not keep it.
    size_t word_of(uint32_t hash) const { return hash >> 7U & (words_.size() - 1); }
    static uint64_t bit_of(uint32_t hash) { return uint64_t{1} << (hash >> 1U & 63U); }

    std::vector<uint64_t> words_;
};

}  // namespace libdoctor
