#include "loader/kernel.h"

#include <fmt/format.h>

#include "format/elf/elf_file.h"

namespace libdoctor {
namespace {

constexpr uint64_t smallest_page = 4096;

/// The headers of a file whose tables may be damaged.
std::optional<ElfLayout> layout_of(const OpenedFile& file) {
    try {
        return ElfLayout(file.bytes());
    } catch (const Malformed&) {
        return std::nullopt;
    }
}

std::optional<Refusal> segment_refusal(const ElfLayout& layout, MountFlags mount) {
    if (layout.find(SegmentType::load) == nullptr)
        return Refusal{Flaw::corrupt, "object file has no loadable segments", "it has no segment to load"};
    for (const Segment& segment : layout.segments()) {
        if (segment.type != SegmentType::load) continue;
        if ((segment.address - segment.offset) % smallest_page != 0)
            return Refusal{Flaw::broken_by_strip, "ELF load command address/offset not page-aligned",
                           fmt::format("a segment's address {:#x} and file offset {:#x} are not aligned alike",
                                       segment.address, segment.offset)};
        if (segment.executable && mount.no_exec)
            return Refusal{Flaw::noexec_mount, "failed to map segment from shared object"};
    }
    return std::nullopt;
}

/// A segment that has slipped garbles the tables in it, and is the cause to name.
Refusal damage_refusal(const OpenedFile& file) {
    const std::optional<ElfLayout> layout = layout_of(file);
    if (layout && layout->is_debug_only()) return {Flaw::debug_only};
    if (layout && layout->is_bytecode()) return {Flaw::bytecode};
    if (file.truncated) return {.flaw = Flaw::truncated, .detail = file.damage};
    const std::optional<Refusal> refusal = layout ? segment_refusal(*layout, {}) : std::nullopt;
    return refusal && refusal->flaw == Flaw::broken_by_strip ? *refusal
                                                             : Refusal{.flaw = Flaw::corrupt, .detail = file.damage};
}

}  // namespace

std::optional<Refusal> mapping_refusal(const OpenedFile& file, MountFlags mount) {
    if (elf_of(file) == nullptr) return damage_refusal(file);
    const ElfLayout& layout = elf_of(file)->layout();
    // Section headers lie at the far end of a file, so they are read only where the rest gives cause.
    if (elf_of(file)->dynamic().entries().empty() && layout.is_debug_only()) return Refusal{Flaw::debug_only};
    if (layout.type() == ElfType::core) return Refusal{Flaw::core_dump};
    if (layout.type() != ElfType::shared && layout.type() != ElfType::executable) return Refusal{Flaw::object_file};
    if (auto refusal = segment_refusal(layout, mount)) return refusal;
    if (const std::string& damage = elf_of(file)->strip_damage(); !damage.empty())
        return Refusal{.flaw = Flaw::broken_by_strip, .detail = damage};
    return std::nullopt;
}

std::optional<Refusal> relocation_refusal(const ElfFile& file) {
    try {
        file.relocations();
    } catch (const Malformed& error) {
        return Refusal{.flaw = Flaw::corrupt, .detail = error.what()};
    }
    return std::nullopt;
}

std::optional<Refusal> kernel_refusal(const OpenedFile& file, MountFlags mount) {
    if (file.status.type != FileType::regular) return Refusal{Flaw::not_a_file, "Permission denied"};
    if (file.format != BinaryFormat::elf) return Refusal{Flaw::wrong_format, "Exec format error"};
    auto refusal = mapping_refusal(file, mount);
    if (!refusal) return relocation_refusal(*elf_of(file));
    refusal->loader_says = refusal->flaw == Flaw::noexec_mount ? "Permission denied" : "";
    return refusal;
}

bool gains_privilege(const FileTree& files, const std::string& path, const FileStatus& status, const Machine& machine) {
    const bool other_user = status.is_setuid() && status.owner != machine.user;
    const bool other_group = status.is_setgid() && status.group != machine.group;
    const bool capable = machine.user != 0 && files.has_capabilities(path);
    return (other_user || other_group || capable) && !files.mount_flags(path).no_setuid;
}

}  // namespace libdoctor
