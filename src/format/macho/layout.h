#pragma once

#include <optional>
#include <string>
#include <vector>

#include "format/architecture.h"
#include "format/bytes.h"

namespace libdoctor {

enum class MachoType : uint32_t { none = 0, object = 1, program = 2, dylib = 6, bundle = 8, debug_symbols = 10 };

enum class LoadCommand : uint32_t {
    symbols = 0x2,
    load_dylib = 0xc,
    id_dylib = 0xd,
    segment = 0x19,
    uuid = 0x1b,
    signature = 0x1d,
    minimum_macos = 0x24,
    minimum_ios = 0x25,
    environment = 0x27,
    build_version = 0x32,
    load_weak_dylib = 0x80000018,
    rpath = 0x8000001c,
    reexport_dylib = 0x8000001f,
    load_upward_dylib = 0x80000023,
};

constexpr uint32_t macos_platform = 1;
constexpr uint32_t catalyst_platform = 6;

constexpr uint32_t apple_version(uint32_t major, uint32_t minor = 0) { return major << 16U | minor << 8U; }
std::string apple_version_text(uint32_t version);
std::string apple_platform_name(uint32_t platform);

struct MachoNeed {
    std::string_view name;
    bool weak = false;
    bool reexport = false;
};

struct MachoSegment {
    std::string_view name;
    uint64_t address = 0;
    uint64_t memory_size = 0;
    uint64_t offset = 0;
    uint64_t file_size = 0;
    uint32_t protection = 0;  ///< 1 read, 2 write, 4 execute.
};

/// One architecture's part of a Mach-O file: its header and load commands, with every range that they name checked.
struct MachoLayout {
    static constexpr uint64_t header_size = 32;

    Bytes bytes;
    Architecture architecture;
    MachoType type = MachoType::none;
    bool is_two_level = true;
    bool defines_weak_symbols = false;
    std::vector<Bytes> commands;
    uint64_t contents_start = 0;  ///< The load commands may grow up to here.

    std::vector<MachoSegment> segments;
    std::string_view install_name;
    uint32_t current_version = 0;
    std::vector<MachoNeed> needs;  ///< Library ordinal N is needs[N - 1].
    std::vector<std::string_view> rpaths;
    std::vector<std::string_view> environment;
    std::vector<uint32_t> platforms;
    uint32_t minimum_os = 0;
    uint32_t sdk = 0;
    std::string_view uuid;
    bool is_restricted = false;
    bool has_writable_constants = false;
    std::optional<uint32_t> unknown_required_command;
    Bytes signature;
    Bytes symbols;
    Bytes strings;

    bool has_dyld_info = false;
    Bytes binds;
    Bytes weak_binds;
    Bytes lazy_binds;
    Bytes chained_fixups;
    std::optional<Bytes> export_trie;
};

bool has_macho_magic(std::string_view bytes);

/// The slices of a thin or fat file. Of a 32-bit one, which no present macOS loads, only the header is read.
/// Throws Malformed.
std::vector<MachoLayout> read_macho_slices(std::string_view bytes);

inline LoadCommand kind_of(const Bytes& command) { return LoadCommand{command.read<uint32_t>(0)}; }
bool names_a_needed_library(LoadCommand kind);

/// The path in a dylib or rpath command.
std::string_view path_in(const Bytes& command);

}  // namespace libdoctor
