#pragma once

#include <span>
#include <vector>

#include "format/opened_file.h"

namespace libdoctor {

/// For each hash, a position in a scope before which no file defines such a name. One pass over the files' hash tables
/// spares a reference the Bloom filters of nearly all files that do not have it.
class FirstDefiners {
public:
    /// For few lookups the pass is not worth it, and there are no positions.
    FirstDefiners(std::span<const OpenedFile* const> scope, size_t references);

    size_t positions() const { return count_; }
    uint8_t position_for(uint32_t hash) const { return positions_[slot_of(hash)]; }

private:
    /// A hash table does not keep the lowest bit.
    size_t slot_of(uint32_t hash) const { return hash >> 1U & (positions_.size() - 1); }

    std::vector<uint8_t> positions_;
    size_t count_ = 0;
};

}  // namespace libdoctor
