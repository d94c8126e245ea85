#include "format/elf/layout.h"

#include <algorithm>
#include <ranges>

#include <fmt/format.h>

#include "support/numbers.h"

namespace libdoctor {
namespace {

uint8_t convention_of(Cpu cpu, uint32_t flags) {
    switch (cpu) {
        case Cpu::arm:
            if ((flags & 0x400U) != 0) return hard_float;
            return (flags & 0x200U) != 0 ? soft_float : 0;
        case Cpu::riscv: return static_cast<uint8_t>((flags >> 1U & 3U) + 1);
        case Cpu::loongarch: return static_cast<uint8_t>(flags & 7U);
        case Cpu::ppc64: return static_cast<uint8_t>(flags & 3U);
        case Cpu::mips: return (flags & 0x20U) != 0 ? 2 : 1;  // n32 against the others.
        default: return 0;
    }
}

Segment read_segment(const Bytes& entry, bool wide) {
    const uint64_t word = wide ? 8 : 4;
    return {.type = SegmentType{entry.read<uint32_t>(0)},
            .executable = (entry.read<uint32_t>(wide ? 4 : 24) & 1U) != 0,
            .offset = entry.word(word, wide),
            .address = entry.word(2 * word, wide),
            .file_size = entry.word(4 * word, wide),
            .memory_size = entry.word(5 * word, wide),
            .alignment = entry.word(wide ? 48 : 28, wide),
            .writable = (entry.read<uint32_t>(wide ? 4 : 24) & 2U) != 0,
            .is_displaced = entry.word(3 * word, wide) != entry.word(2 * word, wide)};
}

Section read_section(const Bytes& entry, bool wide) {
    return {.type = SectionType{entry.read<uint32_t>(4)},
            .loaded = (entry.word(8, wide) & 2U) != 0,
            .executable = (entry.word(8, wide) & 4U) != 0,
            .is_thread_data = (entry.word(8, wide) & 0x400U) != 0,
            .link = entry.read<uint32_t>(wide ? 40 : 24),
            .address = entry.word(wide ? 16 : 12, wide),
            .offset = entry.word(wide ? 24 : 16, wide),
            .size = entry.word(wide ? 32 : 20, wide),
            .name = entry.read<uint32_t>(0)};
}

}  // namespace

std::optional<Architecture> elf_architecture(std::string_view bytes) {
    constexpr size_t smallest_header = 52;
    if (!has_elf_magic(bytes) || bytes.size() < smallest_header) return std::nullopt;
    if ((bytes[4] != 1 && bytes[4] != 2) || (bytes[5] != 1 && bytes[5] != 2)) return std::nullopt;
    const bool wide = bytes[4] == 2;
    const std::endian order = bytes[5] == 1 ? std::endian::little : std::endian::big;
    const Bytes header(bytes, order);
    const Cpu cpu{header.read<uint16_t>(18)};
    return Architecture{cpu, wide, order, convention_of(cpu, header.read<uint32_t>(wide ? 48 : 36))};
}

ElfLayout::ElfLayout(std::string_view bytes) {
    if (!has_elf_magic(bytes)) throw Malformed("it does not start with the ELF magic number");
    const bool claims_wide = bytes.size() > 4 && bytes[4] == 2;
    require_in_file(Bytes(bytes, std::endian::native), 0, claims_wide ? 64 : 52, "the ELF header");
    const auto architecture = elf_architecture(bytes);
    if (!architecture) throw Malformed("its ELF header names no known word size and byte order");
    architecture_ = *architecture;
    file_ = Bytes(bytes, architecture_.order);

    const uint64_t table = file_.word(wide() ? 32 : 28, wide());
    const uint64_t entry_size = file_.read<uint16_t>(wide() ? 54 : 42);
    const uint64_t count = file_.read<uint16_t>(wide() ? 56 : 44);
    if (count == 0) return;
    if (entry_size != (wide() ? 56U : 32U))
        throw Malformed(fmt::format("its program headers claim to be {} bytes each", entry_size));
    require_in_file(file_, table, count * entry_size, "the program header table");
    segments_.reserve(count);
    for (uint64_t i = 0; i < count; ++i)
        segments_.push_back(
            read_segment(file_.slice(table + (i * entry_size), entry_size, "a program header"), wide()));
}

const Segment* ElfLayout::find(SegmentType type) const {
    for (const Segment& segment : std::views::reverse(segments_))
        if (segment.type == type) return &segment;
    return nullptr;
}

Bytes ElfLayout::at_address(uint64_t address, std::string_view what) const {
    constexpr uint64_t page = 4096;
    const Segment* first = nullptr;
    uint64_t size = 0;
    for (const Segment& segment : segments_) {
        if (segment.type != SegmentType::load) continue;
        if (first == nullptr && address >= segment.address && address - segment.address < segment.file_size) {
            first = &segment;
            size = segment.file_size;
        } else if (first != nullptr && segment.offset - first->offset == segment.address - first->address &&
                   segment.offset >= first->offset && segment.offset <= round_up(first->offset + size, page) &&
                   file_.holds(segment.offset, segment.file_size)) {
            // patchelf can leave a table that runs on into the next segment.
            size = std::max(size, segment.offset - first->offset + segment.file_size);
        }
    }
    if (first == nullptr)
        throw Malformed(fmt::format("{} is at address {:#x}, outside every loaded segment", what, address));
    return file_.slice(first->offset, size, what).from(address - first->address, what);
}

std::vector<Section> ElfLayout::sections() const {
    const uint64_t table = file_.word(wide() ? 40 : 32, wide());
    const uint64_t entry_size = wide() ? 64 : 40;
    if (table == 0 || !file_.holds(table, entry_size)) return {};
    const auto section = [&](uint64_t index) {
        return read_section(file_.slice(table + (index * entry_size), entry_size, "a section header"), wide());
    };
    uint64_t count = file_.read<uint16_t>(wide() ? 60 : 48);
    if (count == 0) count = section(0).size;  // Too many for the header's field.
    if (count > (file_.size() - table) / entry_size) return {};

    std::vector<Section> sections;
    sections.reserve(count);
    for (uint64_t i = 0; i < count; ++i) sections.push_back(section(i));
    return sections;
}

std::string_view ElfLayout::section_named(std::string_view name) const {
    const std::vector<Section> all = sections();
    const size_t index = file_.read<uint16_t>(wide() ? 62 : 50);
    if (index >= all.size() || !file_.holds(all[index].offset, all[index].size)) return {};
    const Bytes names = file_.slice(all[index].offset, all[index].size, "the sections' names");
    for (const Section& section : all)
        if ((section.type == SectionType::contents || name.starts_with(".note")) &&
            names.has_string(section.name, name) && file_.holds(section.offset, section.size))
            return file_.slice(section.offset, section.size, "a section").text();
    return {};
}

std::vector<std::string_view> ElfLayout::code_and_data() const {
    std::vector<std::string_view> parts;
    for (const Section& section : sections()) {
        if (!section.loaded || section.type != SectionType::contents) continue;
        if (!file_.holds(section.offset, section.size)) return {};
        parts.push_back(file_.slice(section.offset, section.size, "a section").text());
    }
    return parts;
}

bool ElfLayout::is_debug_only() const {
    const Segment* dynamic = find(SegmentType::dynamic);
    if (dynamic != nullptr && dynamic->file_size == 0) return true;
    // Some tools keep the original program headers, and only the sections show that the code is gone.
    std::vector<Section> code = sections();
    std::erase_if(code, [](const Section& section) { return !section.executable; });
    return !code.empty() &&
           std::ranges::all_of(code, [](auto& section) { return section.type == SectionType::no_bits; });
}

std::string_view system_of_os_abi(unsigned os_abi) {
    switch (os_abi) {
        case 1: return "HP-UX";
        case 2: return "NetBSD";
        case 6: return "Solaris";
        case 7: return "AIX";
        case 9: return "FreeBSD";
        case 12: return "OpenBSD";
        case 255: return "a machine with no operating system";
        default: return "an unknown operating system";
    }
}

}  // namespace libdoctor
