#pragma once

#include <optional>
#include <vector>

#include "format/elf/layout.h"

namespace libdoctor {

enum class Tag : uint32_t {
    needed = 1,
    plt_relocations_size = 2,
    hash = 4,
    strings = 5,
    symbols = 6,
    rela = 7,
    rela_size = 8,
    soname = 14,
    rpath = 15,
    symbolic = 16,
    rel = 17,
    rel_size = 18,
    plt_relocations_kind = 20,
    debug = 21,
    text_relocations = 22,
    plt_relocations = 23,
    bind_now = 24,
    constructors = 25,
    runpath = 29,
    flags = 30,
    relr_size = 35,
    relr = 36,
    android_rel = 0x6000000f,
    android_rel_size = 0x60000010,
    android_rela = 0x60000011,
    android_rela_size = 0x60000012,
    android_relr = 0x6fffe000,
    gnu_hash = 0x6ffffef5,
    symbol_versions = 0x6ffffff0,
    rela_relative_count = 0x6ffffff9,
    rel_relative_count = 0x6ffffffa,
    flags_1 = 0x6ffffffb,
    version_definitions = 0x6ffffffc,
    version_needs = 0x6ffffffe,
    mips_symbol_count = 0x70000011,
    mips_first_got_symbol = 0x70000013,
    auxiliary = 0x7ffffffd,
    filter = 0x7fffffff,
};

/// The dynamic section: the loader's table of contents. A static file has an empty one.
class ElfDynamic {
public:
    struct Entry {
        Tag tag;
        uint64_t value;
    };

    explicit ElfDynamic(const ElfLayout& layout);

    const std::vector<Entry>& entries() const { return entries_; }
    const Bytes& strings() const { return strings_; }

    /// Where a tag is repeated the last one counts, as in the loaders.
    std::optional<uint64_t> value(Tag tag) const;
    bool has(Tag tag) const { return value(tag).has_value(); }
    std::optional<std::string_view> text(Tag tag, std::string_view what) const;

    /// The bytes from where the tag points to the end of that segment. Empty without the tag.
    Bytes table(Tag tag, std::string_view what) const;

private:
    const ElfLayout& layout_;
    std::vector<Entry> entries_;
    Bytes strings_;
};

}  // namespace libdoctor
