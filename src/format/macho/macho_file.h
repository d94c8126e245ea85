#pragma once

#include <unordered_map>

#include "format/binary.h"
#include "format/macho/signature.h"
#include "format/macho/symbols.h"
#include "format/macho/text_stub.h"
#include "format/opened_file.h"
#include "support/lazy.h"

namespace libdoctor {

/// One slice of a Mach-O file, or a system library that is known only by a stub or by its name.
/// Names are given without the underscore that Mach-O puts before them, so that they read as in ELF.
class MachoFile final : public Binary {
public:
    explicit MachoFile(MachoLayout layout) : layout_(std::move(layout)) {}
    MachoFile(TextStub stub, const Architecture& architecture);

    const MachoLayout& layout() const { return layout_; }
    const MachoSignature& signature() const;
    bool is_system() const { return !stub_.install_name.empty(); }

    static int ordinal_of(const Reference& reference) { return static_cast<int16_t>(reference.version); }
    static std::string_view plain(std::string_view spelled) { return spelled.substr(spelled.starts_with('_') ? 1 : 0); }

    /// Its position for export_at and definition. Re-exports count too.
    std::optional<uint32_t> find_export(std::string_view name) const;
    const MachoExport& export_at(uint32_t index) const { return tables().symbols.exports[index]; }

    const Architecture& architecture() const override { return layout_.architecture; }
    bool is_program() const override { return layout_.type == MachoType::program; }
    bool can_be_linked_to() const override { return !layout_.install_name.empty(); }
    std::string_view soname() const override { return layout_.install_name; }
    std::string_view build_id() const override { return layout_.uuid; }
    std::vector<std::string_view> needed_names() const override;
    std::vector<std::string_view> search_entries() const override { return layout_.rpaths; }
    std::span<const Reference> references() const override;
    std::string_view version_of(const Reference&) const override { return {}; }
    std::string_view library_of(const Reference& reference) const override;
    Lookup lookup_of(const Reference& reference) const override;
    std::vector<uint32_t> export_indices() const override;
    std::vector<SymbolName> strong_exports(size_t) const override { return {}; }  // Twins cannot cross-bind here.
    bool may_export(const SymbolName& name) const override { return find_export(name.text()).has_value(); }
    std::vector<uint32_t> export_hashes() const override;
    size_t count_exported(std::span<const SymbolName> names) const override;
    std::vector<Definition> exports_named(const SymbolName& name) const override;
    Definition definition(uint32_t index) const override;
    std::vector<Definition> unexported() const override;
    std::string minimum_os() const override { return apple_version_text(layout_.minimum_os); }
    bool is_opaque() const override { return stub_.is_assumed; }
    std::string spelling(std::string_view name) const override;

    // The format has none of these.
    std::string_view interpreter() const override { return {}; }
    std::optional<Libc> libc() const override { return std::nullopt; }
    bool is_for_android() const override { return false; }
    std::string_view foreign_system() const override { return {}; }
    unsigned x86_level() const override { return 0; }
    bool needs_glibc_relr() const override { return false; }
    bool has_runpath() const override { return false; }
    std::vector<std::string_view> defined_versions() const override { return {}; }
    std::vector<NeededVersion> needed_versions() const override { return {}; }
    std::vector<std::string_view> code_and_data() const override { return {}; }
    std::string_view bytes_at(uint64_t) const override { return {}; }
    std::optional<uint64_t> code_size() const override { return std::nullopt; }
    std::string_view section(std::string_view /*name*/) const override { return {}; }
    std::string_view constants_from(std::string_view /*text*/) const override { return {}; }
    std::map<uint64_t, uint64_t> relocated_pointers() const override { return {}; }
    bool has_gpu_code() const override { return false; }
    std::span<const GpuCode> gpu_code() const override { return {}; }
    std::span<const DeclaredOpen> declared_opens() const override { return {}; }

private:
    struct Tables {
        MachoSymbols symbols;
        std::vector<Reference> references;
        std::unordered_map<std::string_view, uint32_t> exports;
        std::string damage;
    };

    const Tables& tables() const;
    Tables read_tables() const;

    TextStub stub_;
    MachoLayout layout_;

    Lazy<Tables> tables_;
    Lazy<MachoSignature> signature_;
};

/// The slice that dyld would pick for a process of that architecture, or null.
inline const MachoFile* slice_for(const OpenedFile& file, const Architecture& process) {
    return file.format == BinaryFormat::mach_o ? static_cast<const MachoFile*>(file.binary_for(process)) : nullptr;
}

/// None unless the file is well-formed Mach-O.
std::vector<const MachoFile*> slices_of(const OpenedFile& file);

}  // namespace libdoctor
