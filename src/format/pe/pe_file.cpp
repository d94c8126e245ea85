#include "format/pe/pe_file.h"

#include <numeric>

#include <fmt/format.h>

namespace libdoctor {
namespace {

constexpr uint64_t pe_header_pointer = 0x3c;
constexpr uint64_t pe_section_size = 40;
constexpr size_t most_imported_dlls = 4096;
constexpr size_t most_pe_imports = 1'000'000;
constexpr size_t longest_pe_name = 8192;

Cpu cpu_of_machine(uint16_t machine) {
    if (machine == 0x14c) return Cpu::i386;
    if (machine == 0x8664) return Cpu::x86_64;
    if (machine == 0xaa64) return Cpu::aarch64;
    return machine == 0x1c4 ? Cpu::arm : Cpu::none;
}

/// Names may overlap in the file, so their length is limited.
std::string_view pe_name_in(const Bytes& bytes, std::string_view what) {
    return bytes.slice(0, std::min<uint64_t>(bytes.size(), longest_pe_name), what).string(0, what);
}

}  // namespace

bool has_pe_magic(std::string_view bytes) {
    const Bytes start(bytes, std::endian::little);
    if (!bytes.starts_with("MZ") || !start.holds(pe_header_pointer, 4)) return bytes.starts_with("MZ");
    const auto header = start.read<uint32_t>(pe_header_pointer);
    return start.holds(header, 4) ? start.has_string(header, "PE") : header < 0x10000;
}

PeFile::PeFile(std::string_view bytes) : file_(bytes, std::endian::little) {
    constexpr uint64_t coff_size = 24;
    require_in_file(file_, pe_header_pointer, 4, "the DOS header");
    const uint64_t header = file_.read<uint32_t>(pe_header_pointer);
    require_in_file(file_, header, coff_size, "the PE header");
    const uint64_t optional_size = file_.read<uint16_t>(header + 20);
    const uint64_t sections_size = file_.read<uint16_t>(header + 6) * pe_section_size;
    require_in_file(file_, header + coff_size, optional_size + sections_size, "the section table");
    optional_ = file_.slice(header + coff_size, optional_size, "the optional header");
    sections_ = file_.slice(header + coff_size + optional_size, sections_size, "the section table");
    is_dll_ = (file_.read<uint16_t>(header + 22) & 0x2000U) != 0;
    architecture_ = {.cpu = cpu_of_machine(file_.read<uint16_t>(header + 4)),
                     .wide = optional_.read<uint16_t>(0) == 0x20b,
                     .format = BinaryFormat::pe};
    directories_ = optional_.from(architecture_.wide ? 112 : 96, "the data directories");
    directories_ = directories_.slice(
        0, std::min(directories_.size(), uint64_t{8} * optional_.read<uint32_t>(architecture_.wide ? 108 : 92)),
        "the data directories");

    constexpr uint64_t most_sections = 1024;
    constexpr uint64_t sector = 512;  // The last one need not be filled.
    if (sections_size > most_sections * pe_section_size) throw Malformed("it has too many sections");
    for (uint64_t section = 0; section < sections_size; section += pe_section_size)
        if (const uint64_t size = sections_.read<uint32_t>(section + 16); size > 0)
            require_in_file(file_, sections_.read<uint32_t>(section + 20), size - std::min(size - 1, sector - 1),
                            "a section");

    read_imports();
    exports_ = directory(Directory::exports, "the export table");
    if (exports_.empty()) return;
    const auto table = [&](uint64_t field, uint64_t size) {
        return size == 0 ? Bytes()
                         : at(exports_.read<uint32_t>(field), "an export table").slice(0, size, "an export table");
    };
    export_addresses_ = table(28, uint64_t{4} * exports_.read<uint32_t>(20));
    export_names_ = table(32, uint64_t{4} * exports_.read<uint32_t>(24));
    export_slots_ = table(36, uint64_t{2} * exports_.read<uint32_t>(24));
}

Bytes PeFile::at(uint64_t address, std::string_view what) const {
    for (uint64_t section = 0; section < sections_.size(); section += pe_section_size) {
        const uint64_t start = sections_.read<uint32_t>(section + 12);
        const uint64_t size = sections_.read<uint32_t>(section + 16);
        if (address < start || address - start >= size) continue;
        const Bytes rest = file_.from(sections_.read<uint32_t>(section + 20) + address - start, what);
        return rest.slice(0, std::min(rest.size(), size - (address - start)), what);
    }
    if (address < optional_.read<uint32_t>(60)) return file_.from(address, what);
    throw Malformed(fmt::format("{} is at address {:#x}, outside every section", what, address));
}

uint32_t PeFile::address_of(Directory directory) const {
    const uint64_t entry = uint64_t{8} * static_cast<unsigned>(directory);
    return directories_.holds(entry, 8) ? directories_.read<uint32_t>(entry) : 0;
}

Bytes PeFile::directory(Directory which, std::string_view what) const {
    return address_of(which) == 0 ? Bytes() : at(address_of(which), what);
}

void PeFile::read_imports() {
    const Bytes imports = directory(Directory::imports, "the import table");
    for (uint64_t entry = 0; imports.holds(entry, 20) && imports.read<uint32_t>(entry + 12) != 0; entry += 20) {
        if (needed_.size() == most_imported_dlls) throw Malformed("it imports from too many DLLs");
        needed_.push_back(pe_name_in(at(imports.read<uint32_t>(entry + 12), "a DLL's name"), "a DLL's name"));
        // Old linkers leave out the table of names, and keep them in the table of addresses.
        read_functions(imports.read<uint32_t>(imports.read<uint32_t>(entry) != 0 ? entry : entry + 16));
    }
    const Bytes delayed = directory(Directory::delay_imports, "the delay import table");
    for (uint64_t entry = 0;
         delayed.holds(entry, 32) && (delayed.read<uint32_t>(entry) & 1U) != 0 && delayed_.size() < most_imported_dlls;
         entry += 32)
        delayed_.push_back(pe_name_in(at(delayed.read<uint32_t>(entry + 4), "a DLL's name"), "a DLL's name"));
}

void PeFile::read_functions(uint32_t table) {
    const bool wide = architecture_.wide;
    const Bytes thunks = at(table, "a list of imports");
    for (uint64_t offset = 0; thunks.word(offset, wide) != 0; offset += wide ? 8 : 4) {
        if (references_.size() >= std::min<uint64_t>(most_pe_imports, file_.size() / 4))
            throw Malformed("it has too many imports");
        const uint64_t thunk = thunks.word(offset, wide);
        const bool is_ordinal = thunk >> (wide ? 63U : 31U) != 0;
        const std::string_view name = is_ordinal ? ordinal_names_.emplace_back(fmt::format("#{}", thunk & 0xffffU))
                                                 : pe_name_in(at(thunk + 2, "an import's name"), "an import's name");
        references_.push_back({.name = name,
                               .index = static_cast<uint32_t>(references_.size()),
                               .version = static_cast<uint16_t>(needed_.size() - 1),
                               .seen_at_link_time = true});
    }
}

// The names are sorted, and the loader relies on that too.
std::optional<uint32_t> PeFile::position_of_name(std::string_view name) const {
    auto high = static_cast<uint32_t>(export_names_.size() / 4);
    for (uint32_t low = 0; low < high;) {
        const uint32_t middle = std::midpoint(low, high - 1);
        const std::string_view other = definition(middle).name;
        if (other == name) return middle;
        if (other < name)
            low = middle + 1;
        else
            high = middle;
    }
    return std::nullopt;
}

std::optional<PeFile::Export> PeFile::find_export(std::string_view name) const {
    if (exports_.empty()) return std::nullopt;
    uint64_t slot = UINT32_MAX;
    if (name.starts_with('#'))
        slot = static_cast<uint32_t>(leading_number(name.substr(1)) - exports_.read<uint32_t>(16));
    else if (const std::optional<uint32_t> position = position_of_name(name))
        slot = export_slots_.read<uint16_t>(uint64_t{2} * *position);
    const uint32_t address = export_addresses_.holds(slot * 4, 4) ? export_addresses_.read<uint32_t>(slot * 4) : 0;
    if (address == 0) return std::nullopt;
    const bool is_forwarded = address - address_of(Directory::exports) < directories_.read<uint32_t>(4);
    return Export{static_cast<uint32_t>(slot),
                  is_forwarded ? pe_name_in(at(address, "a forwarder"), "a forwarder") : ""};
}

std::vector<uint32_t> PeFile::export_indices() const {
    std::vector<uint32_t> indices(export_names_.size() / 4);
    std::iota(indices.begin(), indices.end(), 0);
    return indices;
}

std::vector<Definition> PeFile::exports_named(const SymbolName& name) const {
    const std::optional<uint32_t> position = position_of_name(name.text());
    return position ? std::vector{definition(*position)} : std::vector<Definition>();
}

Definition PeFile::definition(uint32_t index) const {
    return {.name = pe_name_in(at(export_names_.read<uint32_t>(uint64_t{4} * index), "an export's name"),
                               "an export's name")};
}

std::string PeFile::minimum_os() const {
    return fmt::format("{}.{}", optional_.read<uint16_t>(48), optional_.read<uint16_t>(50));
}

bool PeFile::has_native_code() const {
    constexpr uint32_t il_only = 1;
    if (address_of(Directory::clr) != 0)
        return (directory(Directory::clr, "the .NET header").read<uint32_t>(16) & il_only) == 0;
    return !needed_.empty() || !exports_.empty() || optional_.read<uint32_t>(16) != 0;
}

bool PeFile::searches_only_system() const {
    const Bytes config = directory(Directory::load_config, "the load configuration");
    const uint64_t field = architecture_.wide ? 78 : 54;
    return config.holds(field, 2) && config.read<uint32_t>(0) >= field + 2 && config.read<uint16_t>(field) == 0x800;
}

}  // namespace libdoctor
