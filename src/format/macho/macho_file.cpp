#include "format/macho/macho_file.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "support/text.h"

namespace libdoctor {

MachoFile::MachoFile(TextStub stub, const Architecture& architecture)
    : stub_(std::move(stub)),
      layout_{.architecture = architecture, .type = MachoType::dylib, .install_name = stub_.install_name} {
    for (const std::string& name : stub_.reexports) layout_.needs.push_back({.name = name, .reexport = true});
    layout_.defines_weak_symbols = std::ranges::any_of(stub_.exports, &MachoExport::weak);
}

const MachoSignature& MachoFile::signature() const {
    return signature_.get([&] { return read_signature(layout_); });
}

const MachoFile::Tables& MachoFile::tables() const {
    return tables_.get([&] { return read_tables(); });
}

MachoFile::Tables MachoFile::read_tables() const {
    Tables read;
    try {
        read.symbols = layout_.commands.empty() ? MachoSymbols{.exports = stub_.exports} : read_macho_symbols(layout_);
    } catch (const Malformed& error) {
        read.damage = error.what();
    }
    for (uint32_t i = 0; i < read.symbols.exports.size(); ++i)
        read.exports.emplace(plain(read.symbols.exports[i].name), i);
    for (const MachoImport& import : read.symbols.imports) {
        if (import.ordinal < weak_coalescing || std::cmp_greater(import.ordinal, layout_.needs.size()))
            read.damage = "an import names a library that it does not link to";
        const auto own = read.exports.find(plain(import.name));
        const bool is_own = import.ordinal <= 0 && own != read.exports.end();
        read.references.push_back(
            {.name = plain(import.name),
             .index =
                 is_own ? own->second : static_cast<uint32_t>(read.symbols.exports.size() + read.references.size()),
             .version = static_cast<uint16_t>(import.ordinal),
             .use = import.lazy ? Use::call : Use::address,
             .weak = import.weak,
             .defined_here = is_own,
             .seen_at_link_time = import.ordinal > 0});
    }
    return read;
}

std::optional<uint32_t> MachoFile::find_export(std::string_view name) const {
    const auto found = tables().exports.find(name);
    return found == tables().exports.end() ? std::nullopt : std::optional(found->second);
}

std::vector<std::string_view> MachoFile::needed_names() const {
    std::vector<std::string_view> names;
    names.reserve(layout_.needs.size());
    for (const MachoNeed& need : layout_.needs) names.push_back(need.name);
    return names;
}

std::span<const Reference> MachoFile::references() const {
    if (!tables().damage.empty()) throw Malformed(tables().damage);
    return tables().references;
}

std::string_view MachoFile::library_of(const Reference& reference) const {
    return ordinal_of(reference) > 0 ? layout_.needs.at(reference.version - 1U).name : std::string_view();
}

Lookup MachoFile::lookup_of(const Reference& reference) const {
    switch (ordinal_of(reference)) {
        case 0: return Lookup::in_itself;
        case main_executable: return Lookup::in_program;
        case flat_lookup: return Lookup::everywhere;
        case weak_coalescing: return Lookup::coalesced;
        default: return Lookup::in_recorded_library;
    }
}

std::vector<uint32_t> MachoFile::export_indices() const {
    std::vector<uint32_t> all(tables().symbols.exports.size());
    std::iota(all.begin(), all.end(), 0);
    return all;
}

std::vector<uint32_t> MachoFile::export_hashes() const {
    std::vector<uint32_t> hashes;
    for (const Definition& each : exports()) hashes.push_back(SymbolName(each.name).hash());
    return hashes;
}

size_t MachoFile::count_exported(std::span<const SymbolName> names) const {
    return static_cast<size_t>(
        std::ranges::count_if(names, [this](const SymbolName& name) { return may_export(name); }));
}

std::vector<Definition> MachoFile::exports_named(const SymbolName& name) const {
    const auto index = find_export(name.text());
    return index ? std::vector{definition(*index)} : std::vector<Definition>();
}

// The trie does not tell functions from variables.
Definition MachoFile::definition(uint32_t index) const {
    if (index >= tables().symbols.exports.size()) return {};
    return {.name = plain(export_at(index).name), .is_function = true, .weak = export_at(index).weak};
}

std::vector<Definition> MachoFile::unexported() const {
    constexpr unsigned in_a_section = 0x0e;
    std::vector<Definition> found;
    for (uint64_t offset = 0; layout_.symbols.holds(offset, 16); offset += 16) {
        const auto name_offset = layout_.symbols.read<uint32_t>(offset);
        const auto type = layout_.symbols.read<uint8_t>(offset + 4);
        if ((type & 0xeeU) != in_a_section || name_offset >= layout_.strings.size()) continue;
        const std::string_view name = plain(up_to_nul(layout_.strings.text().substr(name_offset)));
        if (!find_export(name)) found.push_back({.name = name, .is_local = true});
    }
    return found;
}

std::string MachoFile::spelling(std::string_view name) const {
    return (name == "dyld_stub_binder" ? "" : "_") + std::string(name);
}

std::vector<const MachoFile*> slices_of(const OpenedFile& file) {
    std::vector<const MachoFile*> slices;
    for (const auto& binary : file.binaries)
        if (file.format == BinaryFormat::mach_o) slices.push_back(static_cast<const MachoFile*>(binary.get()));
    return slices;
}

}  // namespace libdoctor
