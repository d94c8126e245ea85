#pragma once

#include <deque>

#include "format/bytes.h"
#include "format/opened_file.h"
#include "format/plain_binary.h"

namespace libdoctor {

/// Whether the bytes start as a Windows program or DLL does. They may be only the first few of the file.
bool has_pe_magic(std::string_view bytes);

/// A Windows program or DLL, as a view. An import by ordinal has a name such as "#12".
class PeFile final : public PlainBinary {
public:
    struct Export {
        uint32_t slot = 0;
        std::string_view forwarder;  ///< "DLL.name" or "DLL.#12", if another DLL has the code.
    };

    /// Throws Malformed.
    explicit PeFile(std::string_view bytes);

    /// The DLLs that are loaded at the first call of one of their functions.
    const std::vector<std::string_view>& delayed_names() const { return delayed_; }
    /// Throws Malformed.
    std::optional<Export> find_export(std::string_view name) const;
    /// The XML of the manifest that the loader reads. Empty if there is none.
    std::string_view manifest() const;
    /// Such as "14.40.33810.0", from its version resource. Empty if there is none.
    std::string file_version() const;
    std::pair<unsigned, unsigned> linker_version() const {
        return {optional_.read<uint8_t>(2), optional_.read<uint8_t>(3)};
    }
    /// Pure .NET code and resources load into a process of any architecture, and need no other DLL.
    bool has_native_code() const;
    bool is_signed() const { return address_of(Directory::certificates) != 0; }
    bool is_driver() const { return optional_.read<uint16_t>(68) == 1 || optional_.read<uint16_t>(68) >= 10; }
    /// Whether its load configuration limits the search for its imports to System32.
    bool searches_only_system() const;

    const Architecture& architecture() const override { return architecture_; }
    bool is_program() const override { return !is_dll_; }
    bool can_be_linked_to() const override { return is_dll_; }
    std::string_view soname() const override { return {}; }  // The loader goes by the file's name alone.
    std::vector<std::string_view> needed_names() const override { return needed_; }
    /// `version` is the position of the DLL among needed_names.
    std::span<const Reference> references() const override { return references_; }
    std::string_view library_of(const Reference& reference) const override { return needed_.at(reference.version); }
    std::vector<uint32_t> export_indices() const override;
    bool may_export(const SymbolName& name) const override { return find_export(name.text()).has_value(); }
    std::vector<Definition> exports_named(const SymbolName& name) const override;
    Definition definition(uint32_t index) const override;
    std::string minimum_os() const override;
    bool is_opaque() const override { return false; }

private:
    enum class Directory : uint8_t {
        exports = 0,
        imports = 1,
        resources = 2,
        certificates = 4,
        load_config = 10,
        delay_imports = 13,
        clr = 14
    };

    void read_imports();
    void read_functions(uint32_t table);
    /// From a relative address to the end of its section.
    Bytes at(uint64_t address, std::string_view what) const;
    uint32_t address_of(Directory directory) const;
    Bytes directory(Directory which, std::string_view what) const;
    std::optional<uint32_t> position_of_name(std::string_view name) const;
    /// Empty if there is none, or if the resources are damaged. 0 takes any ID.
    std::string_view resource(uint32_t type, uint32_t id) const;

    Bytes file_;
    Bytes optional_;
    Bytes directories_;
    Bytes sections_;
    Bytes exports_;  ///< The directory, and then its three tables.
    Bytes export_addresses_;
    Bytes export_names_;
    Bytes export_slots_;
    Architecture architecture_;
    bool is_dll_ = false;
    std::vector<std::string_view> needed_;
    std::vector<std::string_view> delayed_;
    std::vector<Reference> references_;
    std::deque<std::string> ordinal_names_;
};

/// Null unless the file is well-formed PE.
inline const PeFile* pe_of(const OpenedFile& file) {
    return file.format == BinaryFormat::pe ? static_cast<const PeFile*>(file.any_binary()) : nullptr;
}

}  // namespace libdoctor
