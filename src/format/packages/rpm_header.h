#pragma once

#include <algorithm>
#include <vector>

#include "format/bytes.h"

namespace libdoctor {

enum class RpmTag : uint16_t {
    name = 1000,
    version = 1001,
    release = 1002,
    file_states = 1029,
    file_modes = 1030,
    file_digests = 1035,
    link_targets = 1036,
    file_flags = 1037,
    provided_names = 1047,
    required_names = 1049,
    file_inodes = 1096,
    directory_indexes = 1116,
    base_names = 1117,
    directories = 1118,
    file_sizes = 5008,
};

/// A package's header as the database holds it: two sizes, an index of tags, and their values. Throws Malformed.
class RpmHeader {
public:
    explicit RpmHeader(std::string_view blob) {
        const Bytes whole(blob, std::endian::big);
        index_ = whole.slice(8, whole.read<uint32_t>(0) * entry_size, "the index");
        values_ = whole.from(8 + index_.size(), "the values");
    }

    std::vector<std::string_view> strings(RpmTag tag) const {
        std::vector<std::string_view> found;
        for (auto [offset, count] = find(tag); found.size() < count; offset += found.back().size() + 1)
            found.push_back(values_.string(offset, "a string"));
        return found;
    }

    size_t count(RpmTag tag) const { return find(tag).second; }

    std::string string(RpmTag tag) const { return std::string(values_.string(find(tag).first, "a string")); }

    template <class Number = uint32_t>
    Number number(RpmTag tag, size_t position) const {
        return values_.read<Number>(find(tag).first + (sizeof(Number) * position));
    }

private:
    static constexpr uint64_t entry_size = 16;

    /// Where the tag's values start, and how many there are.
    std::pair<uint64_t, uint64_t> find(RpmTag tag) const {
        constexpr uint64_t most_entries = 1000;
        for (uint64_t at = 0; at < std::min(index_.size(), most_entries * entry_size); at += entry_size)
            if (index_.read<uint32_t>(at) == static_cast<uint32_t>(tag))
                return {index_.read<uint32_t>(at + 8), index_.read<uint32_t>(at + 12)};
        return {values_.size(), 0};
    }

    Bytes index_;
    Bytes values_;
};

}  // namespace libdoctor
