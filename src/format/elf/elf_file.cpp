#include "format/elf/elf_file.h"

#include <fmt/format.h>

#include "format/elf/dlopen_notes.h"
#include "format/elf/strip_damage.h"
#include "support/demangle.h"
#include "support/text.h"

namespace libdoctor {
namespace {

ElfLayout whole_layout(std::string_view bytes) {
    ElfLayout layout(bytes);
    for (const Segment& segment : layout.segments())
        if (segment.type == SegmentType::load && segment.file_size > 0)
            require_in_file(layout.file(), segment.offset, segment.file_size, "a loaded segment");
    return layout;
}

/// Cut after the last NUL, so that every offset within it names a whole string.
Bytes whole_strings(const Bytes& strings) { return strings.slice(0, strings.text().rfind('\0') + 1, "strings"); }

ElfFlags read_flags(const ElfDynamic& dynamic) {
    const uint64_t flags = dynamic.value(Tag::flags).value_or(0);
    const uint64_t flags_1 = dynamic.value(Tag::flags_1).value_or(0);
    return {.bind_now = dynamic.has(Tag::bind_now) || (flags & 0x8U) != 0 || (flags_1 & 0x1U) != 0,
            .symbolic = dynamic.has(Tag::symbolic) || (flags & 0x2U) != 0,
            .no_dlopen = (flags_1 & 0x40U) != 0,
            .no_default_directories = (flags_1 & 0x800U) != 0,
            .position_independent_executable = (flags_1 & 0x8000000U) != 0};
}

bool is_export(const ElfSymbol& symbol) {
    const bool has_place = symbol.value != 0 || symbol.type == SymbolType::tls;
    return symbol.is_defined() && has_place && symbol.is_code_or_data() && symbol.has_shared_scope() &&
           !symbol.is_hidden();
}

}  // namespace

ElfFile::ElfFile(std::string_view bytes)
    : layout_(whole_layout(bytes)),
      dynamic_(layout_),
      symbols_(dynamic_.table(Tag::symbols, "the symbol table"), whole_strings(dynamic_.strings()), layout_.wide()),
      hash_table_(layout_, dynamic_, symbols_),
      versions_(dynamic_),
      flags_(read_flags(dynamic_)),
      notes_(read_notes(layout_)),
      soname_(dynamic_.text(Tag::soname, "the soname").value_or("")),
      rpath_(dynamic_.text(Tag::rpath, "the RPATH")),
      runpath_(dynamic_.text(Tag::runpath, "the RUNPATH")) {
    for (const auto& [tag, value] : dynamic_.entries())
        if (tag == Tag::needed || tag == Tag::filter || tag == Tag::auxiliary)
            needs_.push_back({tag, dynamic_.strings().string(value, "a needed name")});

    const Segment* segment = layout_.find(SegmentType::interpreter);
    if (segment != nullptr && segment->file_size > 0) {
        constexpr std::string_view what = "the interpreter's name";
        interpreter_ = layout_.file().slice(segment->offset, segment->file_size, what).string(0, what);
    }
}

const ElfRelocations& ElfFile::relocations() const {
    return relocations_.get([&] { return read_relocations(layout_, dynamic_, symbols_, hash_table_, versions_); });
}

uint64_t ElfFile::symbolic_relocation_bytes() const {
    const auto value = [&](Tag tag) { return dynamic_.value(tag).value_or(0); };
    return value(Tag::plt_relocations_size) + value(Tag::rela_size) -
           (value(Tag::rela_relative_count) * 3 * layout_.word_size());
}

const std::string& ElfFile::strip_damage() const {
    return strip_damage_.get([&] { return find_strip_damage(layout_); });
}

bool ElfFile::is_program() const {
    if (layout_.type() == ElfType::executable || flags_.position_independent_executable) return true;
    // Old linkers set no flag. Some libraries, such as libc, name an interpreter too, but have no DT_DEBUG.
    return !interpreter_.empty() && dynamic_.has(Tag::debug);
}

std::vector<std::string_view> ElfFile::needed_names() const {
    std::vector<std::string_view> names;
    for (const ElfNeed& need : needs_)
        if (need.tag == Tag::needed) names.push_back(need.name);
    return names;
}

std::vector<std::string_view> ElfFile::search_entries() const {
    return search_path().empty() ? std::vector<std::string_view>() : split(search_path(), ":");
}

std::string_view ElfFile::version_of(const Reference& reference) const { return versions_.at(reference.version).name; }

std::string_view ElfFile::library_of(const Reference& reference) const { return versions_.at(reference.version).file; }

std::vector<uint32_t> ElfFile::export_indices() const {
    std::vector<uint32_t> found;
    const auto [first, end] = hash_table_.covered();
    for (uint32_t index = first; index < end; ++index)
        if (const ElfSymbol symbol = symbols_.at(index); is_export(symbol) && symbols_.has_name(symbol))
            found.push_back(index);
    return found;
}

std::vector<SymbolName> ElfFile::strong_exports(size_t most) const {
    std::vector<SymbolName> sample;
    const auto [first, end] = hash_table_.covered();
    sample.reserve(std::min<size_t>(most, 64));
    for (uint32_t index = first; index < end && sample.size() < most;
         ++index) {  // They lie in the order of their hashes.
        const ElfSymbol symbol = symbols_.at(index);
        if (symbol.scope == SymbolScope::global && is_export(symbol) && symbols_.has_name(symbol))
            sample.push_back(hash_table_.hashed_name(index, symbol));
    }
    return sample;
}

std::vector<uint32_t> ElfFile::export_hashes() const {
    std::vector<uint32_t> hashes;
    const auto [first, end] = hash_table_.covered();
    for (uint32_t index = first; index < end; ++index)
        if (const ElfSymbol symbol = symbols_.at(index); is_export(symbol) && symbols_.has_name(symbol))
            hashes.push_back(hash_table_.hashed_name(index, symbol).hash());
    return hashes;
}

size_t ElfFile::count_exported(std::span<const SymbolName> names) const {
    const BloomFilter filter = hash_table_.filter();
    return static_cast<size_t>(std::ranges::count_if(names, [&](const SymbolName& name) {
        return filter.may_hold(name.hash()) && hash_table_.has_hash(name.hash());
    }));
}

std::vector<Definition> ElfFile::exports_named(const SymbolName& name) const {
    std::vector<Definition> found;
    hash_table_.find(name, [&](uint32_t index, const ElfSymbol& symbol) {
        if (is_export(symbol)) found.push_back(definition(index));
        return false;
    });
    return found;
}

// A host has megabytes of constants, and is asked again for each of its plugins.
std::string_view ElfFile::constants_from(std::string_view text) const {
    const auto& known = constants_from_.get([] { return std::make_unique<Memo<std::string, std::string_view>>(); });
    return known->get(text, [&] {
        const std::string_view constants = section(".rodata");
        return constants.substr(std::min(find_bytes(constants, text), constants.size()));
    });
}

std::vector<Definition> ElfFile::unexported() const {
    const Bytes& file = layout_.file();
    const std::vector<Section> sections = layout_.sections();
    const auto table = std::ranges::find(sections, SectionType::symbols, &Section::type);
    if (table == sections.end() || table->link >= sections.size()) return {};
    const Section& names = sections[table->link];
    if (!file.holds(table->offset, table->size) || !file.holds(names.offset, names.size)) return {};

    const ElfSymbolTable all(file.slice(table->offset, table->size, "symbols"),
                             whole_strings(file.slice(names.offset, names.size, "names")), layout_.wide());
    std::vector<Definition> found;
    for (uint32_t index = 0; index < all.capacity(); ++index) {
        const ElfSymbol symbol = all.at(index);
        if (!symbol.is_defined() || !symbol.is_code_or_data() || !all.has_name(symbol)) continue;
        const Definition definition{
            .name = all.name_of(symbol), .weak = symbol.scope == SymbolScope::weak, .is_local = !is_export(symbol)};
        if (definition.is_local || (!has_part(definition.name, "@") && !has_export(definition.name)))
            found.push_back(definition);
    }
    return found;
}

Definition ElfFile::definition(uint32_t index) const {
    const ElfSymbol symbol = symbols_.at(index);
    const uint16_t version = versions_.of_symbol(index);
    return {.name = symbols_.name_of(symbol),
            .version = versions_.at(version).name,
            .size = symbol.size,
            .is_default_version = (version & ElfVersions::hidden_bit) == 0,
            .is_function = symbol.is_function(),
            .weak = symbol.scope != SymbolScope::global,
            .address = symbol.type == SymbolType::tls ? 0 : symbol.value,
            .is_thread_local = symbol.type == SymbolType::tls,
            .has_type = symbol.type != SymbolType::none};
}

std::string_view ElfFile::bytes_at(uint64_t address) const {
    for (const Segment& segment : layout_.segments())
        if (segment.type == SegmentType::load && address >= segment.address &&
            address - segment.address < segment.file_size && layout_.file().holds(segment.offset, segment.file_size))
            return layout_.at_address(address, "a definition").text();
    return {};
}

std::string_view ElfFile::fatbin() const {
    return fatbin_.get([&] { return section(".nv_fatbin"); });
}

std::span<const GpuCode> ElfFile::gpu_code() const {
    return gpu_code_.get([&] { return read_gpu_code(fatbin()); });
}

std::span<const DeclaredOpen> ElfFile::declared_opens() const {
    return declared_opens_.get([&] {
        std::vector<DeclaredOpen> opens;
        for (const std::string_view note : notes_.dlopen_notes) append(opens, read_dlopen_note(note));
        return opens;
    });
}

std::optional<Libc> ElfFile::libc() const {
    if (has_part(interpreter(), "ld-musl")) return Libc::musl;
    for (const std::string_view name : needed_names()) {
        if (matches_any(name, "libc.so libc.musl-* ld-musl-*")) return Libc::musl;
        if (matches_any(name, "libc.so.6* libm.so.6* libpthread.so.0 ld-linux*")) return Libc::glibc;
    }
    return std::nullopt;
}

Lookup ElfFile::lookup_of(const Reference& reference) const {
    const bool is_inline = reference.weak && reference.defined_here && reference.name.is_mangled();
    return is_inline ? Lookup::coalesced : Lookup::everywhere;
}

// Its libc.so has musl's name. But musl has no versions, and no libm.so or libdl.so to link to.
bool ElfFile::is_for_android() const {
    const std::vector<std::string_view> needed = needed_names();
    const auto is_androids = [](std::string_view name) { return matches_any(name, "libandroid.so libm.so libdl.so"); };
    return notes_.for_android ||
           (contains(needed, "libc.so") && (std::ranges::any_of(needed, is_androids) ||
                                            std::ranges::count(versions_.needed(), "LIBC", &ElfVersion::name) > 0));
}

std::string ElfFile::minimum_os() const {
    if (!notes_.abi || notes_.abi->system != 0) return {};
    const auto& [major, minor, patch] = notes_.abi->kernel;
    return fmt::format("{}.{}.{}", major, minor, patch);
}

std::string_view ElfFile::foreign_system() const {
    if (is_for_android()) return "Android";
    return is_linux_abi(layout_.os_abi()) ? "" : system_of_os_abi(layout_.os_abi());
}

std::vector<std::string_view> ElfFile::defined_versions() const {
    std::vector<std::string_view> names;
    for (const ElfVersion& version : versions_.defined()) names.push_back(version.name);
    return names;
}

std::vector<NeededVersion> ElfFile::needed_versions() const {
    std::vector<NeededVersion> needs;
    for (const ElfVersion& version : versions_.needed()) needs.push_back({version.name, version.file});
    return needs;
}

std::optional<uint64_t> ElfFile::code_size() const {
    uint64_t size = 0;
    for (const Section& section : layout_.sections()) size += section.executable ? section.size : 0;
    if (size > 0) return size;
    for (const Segment& segment : layout_.segments()) size += segment.executable ? segment.file_size : 0;
    return size;
}

}  // namespace libdoctor
