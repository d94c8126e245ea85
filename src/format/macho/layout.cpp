#include "format/macho/layout.h"

#include <array>

#include <fmt/format.h>

#include "support/text.h"

namespace libdoctor {
namespace {

using namespace std::string_view_literals;

constexpr uint32_t required_bit = 0x80000000;

/// A Java class file has the same magic number, followed by a version where this has a small count.
bool is_fat(std::string_view bytes) {
    return bytes.size() >= 8 &&
           (bytes.starts_with("\xca\xfe\xba\xbe\0\0\0"sv) || bytes.starts_with("\xca\xfe\xba\xbf\0\0\0"sv)) &&
           static_cast<unsigned char>(bytes[7]) < 30;
}

Architecture architecture_of(uint32_t type, uint32_t subtype) {
    Architecture architecture{.wide = (type & 0x01000000U) != 0, .format = BinaryFormat::mach_o};
    const uint32_t family = type & 0xffU;
    if (family == 7) architecture.cpu = architecture.wide ? Cpu::x86_64 : Cpu::i386;
    if (family == 12) architecture.cpu = architecture.wide ? Cpu::aarch64 : Cpu::arm;
    if (family == 18) architecture.cpu = architecture.wide ? Cpu::ppc64 : Cpu::ppc;
    architecture.is_refined = (subtype & 0xffU) == (family == 7 ? 8U : 2U);
    return architecture;
}

std::string_view fixed_name(const Bytes& record, uint64_t offset) {
    return up_to_nul(record.slice(offset, 16, "a name").text());
}

class CommandReader {
public:
    explicit CommandReader(MachoLayout& layout) : layout_(layout) {}

    void read(const Bytes& command) {
        const LoadCommand kind = kind_of(command);
        if (names_a_needed_library(kind)) return read_need(command);
        switch (kind) {
            case LoadCommand::id_dylib:
                layout_.install_name = path_in(command);
                layout_.current_version = command.read<uint32_t>(16);
                return;
            case LoadCommand::rpath: return layout_.rpaths.push_back(path_in(command));
            case LoadCommand::environment: return layout_.environment.push_back(path_in(command));
            case LoadCommand::segment: return read_segment(command);
            case LoadCommand::uuid: layout_.uuid = command.slice(8, 16, "the UUID").text(); return;
            case LoadCommand::signature: layout_.signature = range(command, 8, 1, "the code signature"); return;
            case LoadCommand::build_version: return read_version(command.read<uint32_t>(8), command, 12);
            case LoadCommand::minimum_macos: return read_version(macos_platform, command, 8);
            case LoadCommand::minimum_ios: return read_version(2, command, 8);
            case LoadCommand::symbols:
                layout_.symbols = range(command, 8, 16, "the symbol table");
                layout_.strings = range(command, 16, 1, "the string table");
                return;
            default: return read_other(static_cast<uint32_t>(kind), command);
        }
    }

private:
    /// The part of the file that an offset and a count in the command name.
    Bytes range(const Bytes& command, uint64_t field, uint64_t unit, std::string_view what) const {
        const uint64_t size = command.read<uint32_t>(field + 4) * unit;
        const uint64_t offset = size == 0 ? 0 : command.read<uint32_t>(field);
        require_in_file(layout_.bytes, offset, size, what);
        return layout_.bytes.slice(offset, size, what);
    }

    void read_need(const Bytes& command) {
        MachoNeed need{path_in(command), kind_of(command) == LoadCommand::load_weak_dylib,
                       kind_of(command) == LoadCommand::reexport_dylib};
        if (constexpr uint32_t flags_marker = 0x1a741800;
            command.read<uint32_t>(8) == 28 && command.read<uint32_t>(12) == flags_marker) {
            need.weak = (command.read<uint32_t>(24) & 1U) != 0;
            need.reexport = (command.read<uint32_t>(24) & 2U) != 0;
        }
        layout_.needs.push_back(need);
    }

    void read_version(uint32_t platform, const Bytes& command, uint64_t field) {
        layout_.platforms.push_back(platform);
        if (layout_.platforms.size() > 1 && platform != macos_platform) return;
        layout_.minimum_os = command.read<uint32_t>(field);
        layout_.sdk = command.read<uint32_t>(field + 4);
    }

    void read_segment(const Bytes& command) {
        const std::string_view name = fixed_name(command, 8);
        layout_.segments.push_back({name, command.read<uint64_t>(24), command.read<uint64_t>(32),
                                    command.read<uint64_t>(40), command.read<uint64_t>(48),
                                    command.read<uint32_t>(60)});
        if (const auto size = command.read<uint64_t>(48); size > 0)
            require_in_file(layout_.bytes, command.read<uint64_t>(40), size, fmt::format("the segment {}", name));
        if (name == "__DATA_CONST" && (command.read<uint32_t>(68) & 0x10U) == 0) layout_.has_writable_constants = true;
        if (name == "__LINKEDIT") layout_.contents_start = std::min(layout_.contents_start, command.read<uint64_t>(40));
        for (uint64_t i = 0; i < command.read<uint32_t>(64); ++i) {
            const Bytes section = command.slice(72 + (80 * i), 80, "a section");
            if (name == "__RESTRICT" && fixed_name(section, 0) == "__restrict") layout_.is_restricted = true;
            if (const uint64_t offset = section.read<uint32_t>(48); offset != 0)
                layout_.contents_start = std::min(layout_.contents_start, offset);
        }
    }

    void read_other(uint32_t kind, const Bytes& command) {
        constexpr uint32_t dyld_info = 0x22;
        constexpr uint32_t export_trie = 0x80000033;
        constexpr uint32_t chained_fixups = 0x80000034;
        if ((kind & ~required_bit) == dyld_info) {
            const auto table = [&](uint64_t field) { return range(command, field, 1, "dyld's information"); };
            table(8);
            layout_.has_dyld_info = true;
            layout_.binds = table(16);
            layout_.weak_binds = table(24);
            layout_.lazy_binds = table(32);
            layout_.export_trie = table(40);
        } else if (kind == export_trie) {
            layout_.export_trie = range(command, 8, 1, "the exports or fixups");
        } else if (kind == chained_fixups) {
            layout_.chained_fixups = range(command, 8, 1, "the exports or fixups");
        } else if ((kind & required_bit) != 0 && kind != 0x80000028 &&
                   kind != 0x80000035) {  // LC_MAIN, LC_FILESET_ENTRY
            layout_.unknown_required_command = kind;
        }
    }

    MachoLayout& layout_;
};

MachoLayout read_slice(std::string_view bytes) {
    MachoLayout layout{.bytes = Bytes(bytes, bytes.starts_with("\xfe\xed") ? std::endian::big : std::endian::little),
                       .contents_start = bytes.size()};
    require_in_file(layout.bytes, 0, MachoLayout::header_size, "the Mach-O header");
    if ((layout.bytes.read<uint32_t>(0) & ~1U) != 0xfeedface)
        throw Malformed("a slice does not start with the Mach-O magic number");
    layout.architecture = architecture_of(layout.bytes.read<uint32_t>(4), layout.bytes.read<uint32_t>(8));
    layout.type = MachoType{layout.bytes.read<uint32_t>(12)};
    layout.is_two_level = (layout.bytes.read<uint32_t>(24) & 0x80U) != 0;
    layout.defines_weak_symbols = (layout.bytes.read<uint32_t>(24) & 0x8000U) != 0;
    if (!layout.architecture.wide || layout.type == MachoType::debug_symbols) return layout;

    require_in_file(layout.bytes, MachoLayout::header_size, layout.bytes.read<uint32_t>(20),
                    "the list of load commands");
    Bytes rest = layout.bytes.slice(MachoLayout::header_size, layout.bytes.read<uint32_t>(20), "the load commands");
    CommandReader reader(layout);
    for (auto left = layout.bytes.read<uint32_t>(16); left > 0; --left) {
        const auto size = rest.read<uint32_t>(4, "a load command");
        if (size < 8) throw Malformed("a load command is shorter than its own header");
        reader.read(layout.commands.emplace_back(rest.slice(0, size, "a load command")));
        rest = rest.from(size, "a load command");
    }
    if (layout.platforms.empty()) {
        layout.platforms = {macos_platform};
        layout.sdk = layout.minimum_os =
            layout.architecture.cpu == Cpu::aarch64 ? apple_version(11) : apple_version(10, 5);
    }
    return layout;
}

}  // namespace

std::string apple_version_text(uint32_t version) { return fmt::format("{}.{}", version >> 16U, version >> 8U & 0xffU); }

std::string apple_platform_name(uint32_t platform) {
    constexpr std::array names{"macOS",
                               "iOS",
                               "tvOS",
                               "watchOS",
                               "bridgeOS",
                               "Mac Catalyst",
                               "the iOS simulator",
                               "the tvOS simulator",
                               "the watchOS simulator",
                               "DriverKit",
                               "visionOS",
                               "the visionOS simulator"};
    return platform >= 1 && platform <= names.size() ? names.at(platform - 1)
                                                     : fmt::format("Apple's platform {}", platform);
}

bool has_macho_magic(std::string_view bytes) {
    return is_fat(bytes) || bytes.starts_with("\xcf\xfa\xed\xfe") || bytes.starts_with("\xce\xfa\xed\xfe") ||
           bytes.starts_with("\xfe\xed\xfa\xce") || bytes.starts_with("\xfe\xed\xfa\xcf");
}

std::vector<MachoLayout> read_macho_slices(std::string_view bytes) {
    if (!is_fat(bytes)) return {read_slice(bytes)};
    const Bytes file(bytes, std::endian::big);
    const bool wide = bytes[3] == '\xbf';
    const uint64_t entry_size = wide ? 32 : 20;
    std::vector<MachoLayout> slices;
    for (uint64_t i = 0; i < file.read<uint32_t>(4); ++i) {
        require_in_file(file, 8 + (i * entry_size), entry_size, "the list of slices");
        const Bytes entry = file.slice(8 + (i * entry_size), entry_size, "a slice");
        const uint64_t offset = entry.word(8, wide);
        const uint64_t size = entry.word(wide ? 16 : 12, wide);
        require_in_file(file, offset, size, "a slice");
        const std::string_view slice = bytes.substr(offset, size);
        if (slice.starts_with("!<arch>"))
            return {{.architecture = {.format = BinaryFormat::mach_o}, .type = MachoType::object}};
        const bool is_arm64 = architecture_of(entry.read<uint32_t>(0), 0).cpu == Cpu::aarch64;
        if (offset % (is_arm64 ? 16384 : 4096) != 0)
            throw Malformed(is_arm64 ? "its arm64 slice is not aligned to a page of 16 KB"
                                     : "a slice is not aligned to a page");
        for (const MachoLayout& other : slices)
            if (slice.begin() < other.bytes.text().end() && other.bytes.text().begin() < slice.end())
                throw Malformed("two slices overlap");
        slices.push_back(read_slice(slice));
        if (slices.back().bytes.read<uint32_t>(4) != entry.read<uint32_t>(0))
            throw Malformed("a slice is for another processor than its entry says");
    }
    if (slices.empty()) throw Malformed("it has no slice");
    return slices;
}

bool names_a_needed_library(LoadCommand kind) {
    return contains(std::array{LoadCommand::load_dylib, LoadCommand::load_weak_dylib, LoadCommand::reexport_dylib,
                               LoadCommand::load_upward_dylib},
                    kind);
}

std::string_view path_in(const Bytes& command) {
    return command.string(command.read<uint32_t>(8), "a path in a load command");
}

}  // namespace libdoctor
