#include "format/elf/notes.h"

#include "support/numbers.h"

namespace libdoctor {
namespace {

constexpr uint32_t abi_note = 1;
constexpr uint32_t build_id_note = 3;
constexpr uint32_t property_note = 5;
constexpr uint32_t dlopen_note = 0x407c0c0a;
constexpr uint32_t x86_isa_needed = 0xc0008002;
constexpr uint32_t features_needed = 0xb0008000;

void read_properties(const Bytes& properties, const ElfLayout& layout, ElfNotes& notes) {
    const Cpu cpu = layout.architecture().cpu;
    for (uint64_t offset = 0; properties.holds(offset, 12);) {
        const auto type = properties.read<uint32_t>(offset);
        const auto value = properties.read<uint32_t>(offset + 8);
        if (type == x86_isa_needed && (cpu == Cpu::x86_64 || cpu == Cpu::i386)) notes.x86_levels_needed = value;
        if (type == features_needed) notes.needs_indirect_access = (value & 1U) != 0;
        offset += 8 + round_up(properties.read<uint32_t>(offset + 4), layout.word_size());
    }
}

void read_gnu_note(uint32_t type, const Bytes& content, const ElfLayout& layout, ElfNotes& notes) {
    if (type == property_note) read_properties(content, layout, notes);
    if (type == build_id_note) notes.build_id = content.text();
    const auto part = [&](uint64_t offset) { return content.read<uint32_t>(offset) & 0xffU; };
    if (type == abi_note && content.size() == 16 && !notes.abi)
        notes.abi = {content.read<uint32_t>(0), {part(4), part(8), part(12)}};
}

}  // namespace

ElfNotes read_notes(const ElfLayout& layout) {
    constexpr uint64_t largest_read = 1U << 16U;  // Real notes are tiny.

    ElfNotes notes;
    for (const Segment& segment : layout.segments()) {
        if (segment.type != SegmentType::note || !layout.file().holds(segment.offset, segment.file_size)) continue;
        const Bytes list = layout.file().slice(segment.offset, std::min(segment.file_size, largest_read), "notes");
        const uint64_t alignment = segment.alignment == 8 ? 8 : 4;
        for (uint64_t offset = 0; list.holds(offset, 12);) {
            const uint64_t content = offset + round_up(12 + uint64_t{list.read<uint32_t>(offset)}, alignment);
            const uint64_t size = list.read<uint32_t>(offset + 4);
            if (!list.holds(content, size)) break;
            if (list.has_string(offset + 12, "GNU"))
                read_gnu_note(list.read<uint32_t>(offset + 8), list.slice(content, size, "a note"), layout, notes);
            if (list.has_string(offset + 12, "FDO") && list.read<uint32_t>(offset + 8) == dlopen_note)
                notes.dlopen_notes.push_back(list.slice(content, size, "a note").text());
            if (list.has_string(offset + 12, "Android")) notes.for_android = true;
            offset = content + round_up(size, alignment);
        }
    }
    return notes;
}

}  // namespace libdoctor
