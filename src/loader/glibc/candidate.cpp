#include "loader/glibc/candidate.h"

#include <fmt/format.h>

#include "format/elf/elf_file.h"
#include "loader/kernel.h"
#include "support/text.h"

namespace libdoctor {
namespace {

bool has_header(const OpenedFile& file, const Runtime& runtime) {
    return file.bytes().size() >= (runtime.architecture.wide ? 64U : 52U);
}

/// Tests e_ident, after its magic number and class, and e_version.
std::optional<Refusal> identity_refusal(const Bytes& header, const Runtime& runtime) {
    const bool is_little = runtime.architecture.order == std::endian::little;
    if (header.read<uint8_t>(5) != (is_little ? 1 : 2))
        return Refusal{elf_architecture(header.text()) ? Flaw::wrong_architecture : Flaw::corrupt,
                       fmt::format("ELF file data encoding not {}-endian", is_little ? "little" : "big"),
                       "its header names no known byte order"};
    if (header.read<uint8_t>(6) != 1)
        return Refusal{Flaw::corrupt, "ELF file version ident does not match current one",
                       "its header names an unknown version of ELF"};
    const auto os_abi = header.read<uint8_t>(7);
    if (!is_linux_abi(os_abi))
        return Refusal{Flaw::other_system, "ELF file OS ABI invalid", std::string(system_of_os_abi(os_abi))};
    unsigned newest_abi = runtime.features.knows_absolute_symbols ? 3 : 2;
    if (os_abi != gnu_abi) newest_abi = 0;
    if (runtime.architecture.cpu == Cpu::mips) newest_abi = 5;
    if (header.read<uint8_t>(8) > newest_abi)
        return Refusal{Flaw::corrupt, "ELF file ABI version invalid", "its header names an unknown ABI version"};
    if (header.text().substr(9, 7).find_first_not_of('\0') != std::string_view::npos)
        return Refusal{Flaw::corrupt, "nonzero padding in e_ident", "the unused bytes of its header are not zero"};
    if (header.read<uint32_t>(20) != 1)
        return Refusal{Flaw::corrupt, "ELF file version does not match current one",
                       "its header names an unknown version of ELF"};
    return std::nullopt;
}

std::optional<Refusal> header_refusal(const OpenedFile& file, const Runtime& runtime) {
    if (file.status.type == FileType::directory) return Refusal{Flaw::not_a_file, "cannot read file data"};
    if (file.status.type != FileType::regular) return Refusal{Flaw::not_a_file};
    const bool is_elf = has_elf_magic(file.bytes());
    if (!has_header(file, runtime))
        return Refusal{is_elf ? Flaw::truncated : Flaw::wrong_format, "file too short", file.damage};
    if (!is_elf) return Refusal{Flaw::wrong_format, "invalid ELF header"};

    const Bytes header(file.bytes(), runtime.architecture.order);
    if (auto refusal = identity_refusal(header, runtime)) return refusal;
    const ElfType type{header.read<uint16_t>(16)};
    if (type != ElfType::shared && type != ElfType::executable)
        return Refusal{type == ElfType::core ? Flaw::core_dump : Flaw::object_file,
                       "only ET_DYN and ET_EXEC can be loaded"};
    const bool wide = runtime.architecture.wide;
    if (header.read<uint16_t>(wide ? 54 : 42) != (wide ? 56 : 32))
        return Refusal{Flaw::corrupt, "ELF file's phentsize not the expected size",
                       "its program headers have a wrong size"};
    return std::nullopt;
}

std::optional<Refusal> alignment_refusal(const ElfLayout& layout) {
    constexpr uint64_t page = 4096;
    for (const Segment& segment : layout.segments()) {
        if (segment.type != SegmentType::load) continue;
        if (segment.alignment % page != 0)
            return Refusal{
                Flaw::misaligned, "ELF load command alignment not page-aligned",
                fmt::format("has a segment that is aligned to {} bytes, and not to whole pages", segment.alignment)};
        if (((segment.address - segment.offset) & (segment.alignment - 1)) != 0)
            return Refusal{
                Flaw::misaligned, "ELF load command address/offset not properly aligned",
                fmt::format("has a segment that is not aligned to the {} bytes that it asks for", segment.alignment)};
    }
    return std::nullopt;
}

}  // namespace

bool is_for_other_kernel(const OpenedFile& file, std::string_view kernel) {
    const std::optional<AbiNote> note = elf_of(file) != nullptr ? elf_of(file)->notes().abi : std::nullopt;
    if (!note) return false;
    std::array<uint32_t, 3> running{};
    const std::vector<std::string_view> parts = split(kernel, ".");
    for (size_t i = 0; i < std::min(parts.size(), running.size()); ++i)
        running.at(i) = static_cast<uint32_t>(std::min(leading_number(parts[i]), 255UL));
    return note->system != 0 || (running[0] != 0 && running < note->kernel);
}

bool glibc_passes_over(const OpenedFile& file, const Runtime& runtime) {
    if (!has_header(file, runtime) || file.format != BinaryFormat::elf) return false;
    const Architecture& own = runtime.architecture;
    const Bytes header(file.bytes(), own.order);
    if (header.read<uint8_t>(4) != (own.wide ? 2 : 1)) return true;
    // Debian looks at the machine first; upstream looks at it last.
    if (runtime.from_debian && Cpu{header.read<uint16_t>(18)} != own.cpu) return true;
    const auto architecture = elf_architecture(file.bytes());
    return architecture && !architecture->suits(own) && !identity_refusal(header, runtime);
}

std::optional<Refusal> glibc_refusal(const OpenedFile& file, const Runtime& runtime, MountFlags mount) {
    constexpr std::string_view no_dynamic_section = "object file has no dynamic section";
    if (auto refusal = header_refusal(file, runtime)) return refusal;
    if (auto refusal = elf_of(file) != nullptr && !runtime.features.takes_any_alignment
                           ? alignment_refusal(elf_of(file)->layout())
                           : std::nullopt)
        return refusal;
    if (auto refusal = mapping_refusal(file, mount)) {
        if (refusal->flaw == Flaw::debug_only) refusal->loader_says = no_dynamic_section;
        return refusal;
    }
    const ElfFile& elf = *elf_of(file);
    if (elf.layout().type() == ElfType::executable)
        return Refusal{Flaw::executable, "cannot dynamically load executable"};
    if (elf.dynamic().entries().empty())
        return Refusal{Flaw::corrupt, std::string(no_dynamic_section), "it has no dynamic section"};
    if (elf.flags().position_independent_executable && runtime.features.refuses_pie)
        return Refusal{Flaw::executable, "cannot dynamically load position-independent executable"};
    return std::nullopt;
}

}  // namespace libdoctor
