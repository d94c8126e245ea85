#include "loader/glibc/first_definers.h"

#include "format/elf/elf_file.h"

namespace libdoctor {

FirstDefiners::FirstDefiners(std::span<const OpenedFile* const> scope, size_t references) {
    constexpr size_t last_position = UINT8_MAX;
    constexpr size_t slots_for_a_name = 4;
    constexpr size_t lookups_for_a_name = 6;
    constexpr size_t fewest_lookups = 20'000;
    const size_t lookups = references * scope.size();
    if (lookups < fewest_lookups) return;

    std::vector<Bytes> hashes;
    size_t names = 0;
    for (const OpenedFile* file : scope.first(std::min(scope.size(), last_position))) {
        const std::optional<Bytes> own = elf_of(*file)->hash_table().gnu_hashes();
        if (!own) break;  // Any name may be in this file.
        hashes.push_back(*own);
        names += own->size() / 4;
    }
    if (lookups < lookups_for_a_name * names) return;

    count_ = hashes.size() + 1;
    positions_.assign(std::bit_ceil(slots_for_a_name * names), static_cast<uint8_t>(hashes.size()));
    for (size_t position = hashes.size(); position-- > 0;)
        for (uint64_t at = 0; at < hashes[position].size(); at += 4)
            positions_[slot_of(hashes[position].read<uint32_t>(at))] = static_cast<uint8_t>(position);
}

}  // namespace libdoctor
