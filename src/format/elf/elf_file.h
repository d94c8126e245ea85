#pragma once

#include "format/binary.h"
#include "format/elf/notes.h"
#include "format/elf/relocations.h"
#include "format/opened_file.h"
#include "support/lazy.h"
#include "support/memo.h"

namespace libdoctor {

/// A DT_NEEDED, DT_FILTER or DT_AUXILIARY entry.
struct ElfNeed {
    Tag tag;
    std::string_view name;
};

struct ElfFlags {
    bool bind_now = false;
    bool symbolic = false;
    bool no_dlopen = false;
    bool no_default_directories = false;
    bool position_independent_executable = false;
};

/// An ELF program or library as a loader sees it: through its program headers, never its sections.
/// It is a view, and touches only the pages that it is asked about.
class ElfFile final : public Binary {
public:
    /// Throws Malformed.
    explicit ElfFile(std::string_view bytes);

    const ElfLayout& layout() const { return layout_; }
    const ElfDynamic& dynamic() const { return dynamic_; }
    const ElfSymbolTable& symbols() const { return symbols_; }
    const ElfHashTable& hash_table() const { return hash_table_; }
    const ElfVersions& versions() const { return versions_; }
    const ElfFlags& flags() const { return flags_; }
    const ElfNotes& notes() const { return notes_; }
    const std::vector<ElfNeed>& needs() const { return needs_; }

    std::optional<std::string_view> rpath() const { return rpath_; }
    std::optional<std::string_view> runpath() const { return runpath_; }
    /// Whichever of the two is in force.
    std::string_view search_path() const { return runpath_.value_or(rpath_.value_or("")); }

    /// Throws Malformed.
    const ElfRelocations& relocations() const;

    /// How much of the file that takes to read, by its own account.
    uint64_t symbolic_relocation_bytes() const;
    bool has_packed_relocations() const { return dynamic_.value(Tag::relr_size).value_or(0) > 0; }

    /// Empty if its headers show none.
    const std::string& strip_damage() const;

    const Architecture& architecture() const override { return layout_.architecture(); }
    bool is_program() const override;
    bool can_be_linked_to() const override { return !dynamic_.entries().empty(); }
    std::string_view soname() const override { return soname_; }
    std::string_view build_id() const override { return notes_.build_id; }
    std::vector<std::string_view> needed_names() const override;
    std::vector<std::string_view> search_entries() const override;
    std::span<const Reference> references() const override { return relocations().references; }
    std::string_view version_of(const Reference& reference) const override;
    std::string_view library_of(const Reference& reference) const override;
    Lookup lookup_of(const Reference& reference) const override;
    std::vector<uint32_t> export_indices() const override;
    std::vector<uint32_t> export_hashes() const override;
    std::vector<SymbolName> strong_exports(size_t most) const override;
    bool may_export(const SymbolName& name) const override {
        return hash_table_.filter().may_hold(name.hash()) && hash_table_.has_hash(name.hash());
    }
    size_t count_exported(std::span<const SymbolName> names) const override;
    std::vector<Definition> exports_named(const SymbolName& name) const override;
    Definition definition(uint32_t index) const override;
    std::vector<Definition> unexported() const override;
    std::string_view interpreter() const override { return interpreter_; }
    std::optional<Libc> libc() const override;
    bool is_for_android() const override;
    std::string_view foreign_system() const override;
    std::string minimum_os() const override;
    unsigned x86_level() const override { return static_cast<unsigned>(std::bit_width(notes_.x86_levels_needed)); }
    bool has_runpath() const override { return runpath_.has_value(); }
    bool needs_glibc_relr() const override {
        return has_packed_relocations() && libc() != Libc::musl && (!is_program() || !interpreter_.empty());
    }
    std::vector<std::string_view> defined_versions() const override;
    std::vector<NeededVersion> needed_versions() const override;
    std::vector<std::string_view> code_and_data() const override { return layout_.code_and_data(); }
    std::string_view bytes_at(uint64_t address) const override;
    std::optional<uint64_t> code_size() const override;
    std::string_view section(std::string_view name) const override { return layout_.section_named(name); }
    std::string_view constants_from(std::string_view text) const override;
    std::map<uint64_t, uint64_t> relocated_pointers() const override {
        return read_relocated_pointers(layout_, dynamic_);
    }
    bool has_gpu_code() const override { return !fatbin().empty(); }
    std::span<const GpuCode> gpu_code() const override;
    std::span<const DeclaredOpen> declared_opens() const override;

    // The format has none of these.
    bool is_opaque() const override { return false; }
    std::string spelling(std::string_view name) const override { return std::string(name); }

private:
    std::string_view fatbin() const;

    ElfLayout layout_;
    ElfDynamic dynamic_;
    ElfSymbolTable symbols_;
    ElfHashTable hash_table_;
    ElfVersions versions_;
    ElfFlags flags_;
    ElfNotes notes_;
    std::vector<ElfNeed> needs_;
    std::string_view interpreter_;
    std::string_view soname_;
    std::optional<std::string_view> rpath_;
    std::optional<std::string_view> runpath_;
    Lazy<ElfRelocations> relocations_;
    Lazy<std::string> strip_damage_;
    Lazy<std::unique_ptr<Memo<std::string, std::string_view>>> constants_from_;  ///< Few files are asked.
    Lazy<std::string_view> fatbin_;
    Lazy<std::vector<GpuCode>> gpu_code_;
    Lazy<std::vector<DeclaredOpen>> declared_opens_;
};

/// Null unless the file is well-formed ELF.
inline const ElfFile* elf_of(const OpenedFile& file) {
    return file.format == BinaryFormat::elf ? static_cast<const ElfFile*>(file.any_binary()) : nullptr;
}

}  // namespace libdoctor
