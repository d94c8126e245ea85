#include "loader/dyld/candidate.h"

#include <fmt/format.h>

#include "support/text.h"

namespace libdoctor {
namespace {

std::optional<Refusal> type_refusal(const MachoLayout& layout, bool is_linked) {
    switch (layout.type) {
        case MachoType::dylib:
            if (layout.install_name.empty())
                return Refusal{Flaw::corrupt, "MH_DYLIB is missing LC_ID_DYLIB", "it has no install name"};
            return std::nullopt;
        case MachoType::bundle:
        case MachoType::program:
            if (!is_linked) return std::nullopt;
            return Refusal{Flaw::executable, "cannot link against",
                           layout.type == MachoType::bundle ? "a bundle" : "a program"};
        case MachoType::debug_symbols: return Refusal{Flaw::debug_only, "unloadable mach-o file type"};
        default: return Refusal{Flaw::object_file, "unloadable mach-o file type"};
    }
}

/// Each of these depends on the SDK that the file was built with. The gates are those of the strictest macOS so far.
std::optional<Refusal> structure_refusal(const MachoLayout& layout, const std::vector<std::string_view>& needed) {
    const bool is_program = layout.type == MachoType::program;
    const auto applies = [&](uint32_t to_libraries, uint32_t to_programs) {
        return layout.sdk == 0 || layout.sdk >= (is_program ? to_programs : to_libraries);
    };
    const auto refusal = [](std::string words) { return Refusal{Flaw::strict_structure, words, std::move(words)}; };
    if (layout.unknown_required_command)
        return Refusal{Flaw::unsupported_feature, "unknown required load command",
                       fmt::format("the load command {:#x}", *layout.unknown_required_command)};
    if (const std::string_view path = first_repeat(layout.rpaths);
        !path.empty() && applies(apple_version(15, 4), apple_version(26)))
        return Refusal{Flaw::duplicate_rpath, fmt::format("duplicate LC_RPATH '{}'", path), std::string(path)};
    if (const std::string_view name = first_repeat(needed);
        !name.empty() && applies(apple_version(15), apple_version(26)))
        return refusal(fmt::format("duplicate linked dylib '{}'", name));
    if (layout.uuid.empty() && applies(apple_version(12), apple_version(26)))
        return refusal("missing LC_UUID load command");
    if (needed.empty() && applies(apple_version(15, 4), apple_version(15, 4))) return refusal("missing LC_LOAD_DYLIB");
    if (layout.has_writable_constants && applies(apple_version(15, 4), apple_version(15, 4)))
        return refusal("__DATA_CONST segment missing SG_READ_ONLY flag");
    return std::nullopt;
}

/// dyld's words for what is wrong with one segment, or nothing.
std::string fault_of_segment(const MachoSegment& segment, uint32_t sdk) {
    struct Permission {
        std::string_view segment;
        uint32_t protection;
        std::string_view spelled;
        uint32_t from_sdk;
    };
    constexpr auto permissions = std::to_array<Permission>({{"__LINKEDIT", 1, "r--", apple_version(10, 11)},
                                                            {"__TEXT", 5, "r-x", apple_version(10, 15)},
                                                            {"__DATA", 3, "rw-", apple_version(26)},
                                                            {"__DATA_CONST", 3, "rw-", apple_version(26)}});
    if (segment.memory_size == 0 && segment.protection == 0) return {};  // It is not mapped, as Go's __DWARF.
    if (segment.file_size > segment.memory_size)
        return fmt::format("segment '{}' filesize exceeds vmsize", segment.name);
    for (const Permission& each : permissions)
        if (segment.name == each.segment && segment.protection != each.protection && sdk >= each.from_sdk)
            return fmt::format("{} segment permissions is not '{}'", segment.name, each.spelled);
    return {};
}

std::string fault_of_segments(const MachoLayout& layout) {
    constexpr size_t most_segments = 255;
    const std::vector<MachoSegment>& segments = layout.segments;
    if (segments.size() > most_segments) return "too many segments";
    if (std::ranges::count(segments, "__TEXT", &MachoSegment::name) == 0) return "missing __TEXT segment";
    const auto overlap = [](uint64_t start, uint64_t size, uint64_t other_start, uint64_t other_size) {
        return other_start < start + size && other_start + other_size > start;
    };
    const bool needs_order = layout.sdk >= apple_version(10, 15);
    for (size_t i = 0; i < segments.size(); ++i) {
        const MachoSegment& segment = segments[i];
        if (std::string fault = fault_of_segment(segment, layout.sdk); !fault.empty()) return fault;
        for (const MachoSegment& earlier : std::span(segments).first(i)) {
            if (overlap(earlier.address, earlier.memory_size, segment.address, segment.memory_size))
                return fmt::format("vm range of segment '{}' overlaps segment '{}'", earlier.name, segment.name);
            if (overlap(earlier.offset, earlier.file_size, segment.offset, segment.file_size))
                return fmt::format("file range of segment '{}' overlaps segment '{}'", earlier.name, segment.name);
        }
        // dyld leaves out the last.
        if (!needs_order || i == 0 || i + 1 == segments.size()) continue;
        if (segment.offset < segments[i - 1].offset && segment.file_size > 0)
            return fmt::format("segment '{}' file offset out of order", segments[i - 1].name);
        if (segment.address < segments[i - 1].address && segment.memory_size > 0 && layout.type != MachoType::program)
            return fmt::format("segment '{}' vm address out of order", segment.name);
    }
    return {};
}

}  // namespace

std::optional<Refusal> team_refusal(const MachoFile& library, const MachoFile& program) {
    const MachoSignature& own = program.signature();
    if (!own.validates_libraries || (!own.team.empty() && library.signature().team == own.team)) return std::nullopt;
    const auto signer = [](const MachoSignature& signature) {
        if (signature.state == MachoSignature::State::missing) return std::string("is not signed");
        return signature.team.empty() ? "is signed by no team" : "is signed by the team " + signature.team;
    };
    return Refusal{Flaw::other_team, "not valid for use in process",
                   fmt::format("{}, and the program {}", signer(library.signature()), signer(own))};
}

std::optional<Refusal> unreadable_macho(const OpenedFile& file) {
    if (file.status.type != FileType::regular) return Refusal{Flaw::not_a_file, "not a file"};
    if (file.format != BinaryFormat::mach_o) return Refusal{Flaw::wrong_format, "slice is not valid mach-o file"};
    if (file.binaries.empty())
        return Refusal{.flaw = file.truncated ? Flaw::truncated : Flaw::corrupt, .detail = file.damage};
    return std::nullopt;
}

std::optional<Refusal> dyld_refusal(const MachoFile& slice, uint32_t platform, bool is_linked) {
    const MachoLayout& layout = slice.layout();
    if (auto refusal = type_refusal(layout, is_linked)) return refusal;
    if (!contains(layout.platforms, platform) &&
        (platform != catalyst_platform || !contains(layout.platforms, macos_platform)))
        return Refusal{
            Flaw::other_system, "incompatible platform",
            fmt::format("{}, not for {}", apple_platform_name(layout.platforms[0]), apple_platform_name(platform))};
    if (auto refusal = structure_refusal(layout, slice.needed_names())) return refusal;
    if (const std::string fault = fault_of_segments(layout); !fault.empty())
        return Refusal{Flaw::strict_structure, fault, fault};
    if (layout.architecture.cpu == Cpu::aarch64 && layout.signature.empty())
        return Refusal{Flaw::missing_signature, "missing code signature"};
    try {
        slice.references();
    } catch (const Malformed& error) {
        return Refusal{.flaw = Flaw::corrupt, .detail = error.what()};
    }
    return std::nullopt;
}

}  // namespace libdoctor
