#pragma once

#include "format/binary.h"

namespace libdoctor {

/// Answers "none" for the facts that only ELF has, and for the short cuts that only the Linux loaders use.
class PlainBinary : public Binary {
public:
    std::vector<std::string_view> search_entries() const final { return {}; }
    std::string_view build_id() const final { return {}; }
    std::string_view version_of(const Reference&) const final { return {}; }
    Lookup lookup_of(const Reference&) const final { return Lookup::in_recorded_library; }
    std::vector<SymbolName> strong_exports(size_t) const final { return {}; }
    std::vector<uint32_t> export_hashes() const final { return {}; }
    size_t count_exported(std::span<const SymbolName> names) const final {
        return static_cast<size_t>(
            std::ranges::count_if(names, [this](const SymbolName& name) { return may_export(name); }));
    }
    std::vector<Definition> unexported() const final { return {}; }
    std::string_view interpreter() const final { return {}; }
    std::optional<Libc> libc() const final { return std::nullopt; }
    bool is_for_android() const final { return false; }
    std::string_view foreign_system() const final { return {}; }
    unsigned x86_level() const final { return 0; }
    bool needs_glibc_relr() const final { return false; }
    bool has_runpath() const final { return false; }
    std::vector<std::string_view> defined_versions() const final { return {}; }
    std::vector<NeededVersion> needed_versions() const final { return {}; }
    std::vector<std::string_view> code_and_data() const final { return {}; }
    std::string_view bytes_at(uint64_t) const final { return {}; }
    std::optional<uint64_t> code_size() const final { return std::nullopt; }
    std::string_view section(std::string_view /*name*/) const final { return {}; }
    std::string_view constants_from(std::string_view /*text*/) const final { return {}; }
    std::map<uint64_t, uint64_t> relocated_pointers() const final { return {}; }
    bool has_gpu_code() const final { return false; }
    std::span<const GpuCode> gpu_code() const final { return {}; }
    std::span<const DeclaredOpen> declared_opens() const final { return {}; }
    std::string spelling(std::string_view name) const final { return std::string(name); }
};

}  // namespace libdoctor
