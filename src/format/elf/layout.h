#pragma once

#include <optional>
#include <vector>

#include "format/architecture.h"
#include "format/bytes.h"

namespace libdoctor {

enum class ElfType : uint16_t { none = 0, object = 1, executable = 2, shared = 3, core = 4 };

enum class SegmentType : uint32_t {
    none = 0,
    load = 1,
    dynamic = 2,
    interpreter = 3,
    note = 4,
    tls = 7,
    gnu_stack = 0x6474e551,
};

struct Segment {
    SegmentType type{};
    bool executable = false;
    uint64_t offset = 0;
    uint64_t address = 0;
    uint64_t file_size = 0;
    uint64_t memory_size = 0;
    uint64_t alignment = 0;
    bool writable = false;
    bool is_displaced = false;  ///< Its physical address is not its address.
};

enum class SectionType : uint32_t { none = 0, contents = 1, symbols = 2, no_bits = 8 };

struct Section {
    SectionType type{};
    bool loaded = false;
    bool executable = false;
    bool is_thread_data = false;
    uint32_t link = 0;
    uint64_t address = 0;
    uint64_t offset = 0;
    uint64_t size = 0;
    uint32_t name = 0;  ///< In the table of sections' names.
};

constexpr uint8_t system_v_abi = 0;
constexpr uint8_t gnu_abi = 3;
constexpr uint8_t standalone_abi = 255;

inline bool is_linux_abi(uint8_t os_abi) { return os_abi == system_v_abi || os_abi == gnu_abi; }

/// The system that an ELF OS ABI number stands for.
std::string_view system_of_os_abi(unsigned os_abi);

inline bool has_elf_magic(std::string_view bytes) { return bytes.starts_with("\177ELF"); }

/// What an ELF header says the code is for. Nothing if there is no such header.
std::optional<Architecture> elf_architecture(std::string_view bytes);

/// An ELF file's header and program headers, in one form for all classes and byte orders.
class ElfLayout {
public:
    /// Throws Malformed. What the segments point to is not looked at.
    explicit ElfLayout(std::string_view bytes);

    const Bytes& file() const { return file_; }
    const Architecture& architecture() const { return architecture_; }
    bool wide() const { return architecture_.wide; }
    uint64_t word_size() const { return wide() ? 8 : 4; }
    ElfType type() const { return ElfType{file_.read<uint16_t>(16)}; }
    uint8_t os_abi() const { return file_.read<uint8_t>(7); }

    const std::vector<Segment>& segments() const { return segments_; }
    /// The last of its type, as in the loaders, or null.
    const Segment* find(SegmentType type) const;

    /// The bytes from a virtual address to the end of its segment, or of those that follow it without a gap.
    Bytes at_address(uint64_t address, std::string_view what) const;

    /// No loader reads these, so a missing or damaged table is merely empty.
    std::vector<Section> sections() const;
    /// Its contents, or nothing.
    std::string_view section_named(std::string_view name) const;

    /// The sections of code and data that are loaded, without the linker's tables. Empty if that cannot be told.
    std::vector<std::string_view> code_and_data() const;

    /// Whether this is the debugging half that was split off a real file.
    bool is_debug_only() const;
    /// Whether it is for no processor and no system. Guile keeps its compiled modules so, and reads them itself.
    bool is_bytecode() const { return architecture_.cpu == Cpu::none && os_abi() == standalone_abi; }

private:
    Architecture architecture_;
    Bytes file_;
    std::vector<Segment> segments_;
};

}  // namespace libdoctor
