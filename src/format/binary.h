#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "format/architecture.h"
#include "format/gpu_code.h"
#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {

/// A symbol's name with its GNU hash, so that a name is hashed once however many files are asked.
class SymbolName {
public:
    SymbolName() = default;
    SymbolName(std::string_view name);

    /// For a NUL-ended name whose hash is known already. Its bytes are not read until somebody asks for them.
    SymbolName(const char* name, uint32_t known_hash) : start_(name), length_(unmeasured), hash_(known_hash) {}

    std::string_view text() const {
        return length_ == unmeasured ? std::string_view(start_) : std::string_view(start_, length_);
    }
    uint32_t hash() const { return hash_; }
    /// Whether it is a name of C++. This does not measure it.
    bool is_mangled() const { return length_ >= 2 && start_[0] == '_' && start_[1] == 'Z'; }
    void prefetch() const { __builtin_prefetch(start_); }
    bool operator==(const SymbolName& other) const { return hash_ == other.hash_ && text() == other.text(); }

    struct Hash {
        size_t operator()(const SymbolName& name) const { return name.hash(); }
    };

private:
    static constexpr uint32_t unmeasured = UINT32_MAX;

    const char* start_ = "";
    uint32_t length_ = 0;
    uint32_t hash_ = 5381;
};

/// How a relocation uses a symbol. The loaders look each kind up differently.
enum class Use : uint8_t { address, call, copy, thread_local_data };

/// A symbol that a file's relocations name, and that the loader therefore looks up.
struct Reference {
    SymbolName name;
    uint32_t index = 0;    ///< In the file's symbol table.
    uint16_t version = 0;  ///< In the file's version table. For Mach-O, the library ordinal.
    Use use = Use::address;
    bool weak : 1 = false;
    bool defined_here : 1 = false;
    bool is_in_own_table : 1 =
        false;  ///< The file's GNU hash table leads to that definition. Editing a name ends this.
    bool is_protected : 1 = false;
    bool seen_at_link_time : 1 = false;  ///< The linker had a library that defined it.
    bool static_tls : 1 = false;
    bool tls_descriptor : 1 = false;
};

/// A symbol that a file defines.
struct Definition {
    std::string_view name;
    std::string_view version;
    uint64_t size = 0;
    bool is_default_version = true;
    bool is_function = false;
    bool weak = false;      ///< Or unique: meant to be defined more than once.
    bool is_local = false;  ///< Static or hidden, as against global but left out of the exports.
    uint64_t address = 0;   ///< Of an ELF export that is not thread-local.
    bool is_thread_local = false;
    bool has_type = false;  ///< Otherwise it is a mere label, which may be of code or of data.
};

enum class Libc : uint8_t { glibc, musl };

inline std::string_view name_of(Libc libc) { return libc == Libc::glibc ? "glibc" : "musl"; }

/// Where the loader seeks a reference.
enum class Lookup : uint8_t {
    everywhere,
    in_recorded_library,
    in_program,
    in_itself,
    coalesced,  ///< Its copies are meant to become one, as those of an inline function are.
};

constexpr std::string_view relr_version = "GLIBC_ABI_DT_RELR";

struct NeededVersion {
    std::string_view name;
    std::string_view library;
};

/// A library that a file says it opens with dlopen.
struct DeclaredOpen {
    std::vector<std::string> names;  ///< Any one will do.
    bool is_required = false;
};

/// What every kind of program or library can tell. Views stay valid as long as the file's bytes do.
class Binary {
public:
    Binary() = default;
    Binary(const Binary&) = delete;
    Binary& operator=(const Binary&) = delete;
    virtual ~Binary() = default;

    virtual const Architecture& architecture() const = 0;
    virtual bool is_program() const = 0;

    /// Whether the linker could record it as a library that is needed.
    virtual bool can_be_linked_to() const = 0;
    /// The name that others record when they link to it. May be empty.
    virtual std::string_view soname() const = 0;
    /// The bytes by which the linker tells this build from others. May be empty.
    virtual std::string_view build_id() const = 0;
    virtual std::vector<std::string_view> needed_names() const = 0;
    /// The entries of its own search path, as written.
    virtual std::vector<std::string_view> search_entries() const = 0;

    /// Throws Malformed. A file that a loader has accepted no longer does.
    virtual std::span<const Reference> references() const = 0;
    virtual std::string_view version_of(const Reference& reference) const = 0;
    /// The needed name that the symbol was found in at link time, where the file records that.
    virtual std::string_view library_of(const Reference& reference) const = 0;

    virtual Lookup lookup_of(const Reference& reference) const = 0;

    /// For `definition`. No name is read for it.
    virtual std::vector<uint32_t> export_indices() const = 0;
    /// The exports that are not weak, in an order that is as good as random. No name is read for it.
    virtual std::vector<SymbolName> strong_exports(size_t most) const = 0;
    /// The hashes of the exports' names.
    virtual std::vector<uint32_t> export_hashes() const = 0;
    /// A quick test: false only if there is no such export.
    virtual bool may_export(const SymbolName& name) const = 0;
    /// may_export for many names at once.
    virtual size_t count_exported(std::span<const SymbolName> names) const = 0;
    /// One for each version of the name.
    virtual std::vector<Definition> exports_named(const SymbolName& name) const = 0;
    virtual Definition definition(uint32_t index) const = 0;

    /// What it defines and keeps to itself. That is a long read, and empty for a stripped file.
    virtual std::vector<Definition> unexported() const = 0;

    // Facts that only some formats have. Each format still has to answer.

    /// The loader that a program names.
    virtual std::string_view interpreter() const = 0;
    /// The C library that it was built against, where that shows.
    virtual std::optional<Libc> libc() const = 0;
    virtual bool is_for_android() const = 0;
    /// The system that it was built for, if that is not the one whose loader reads this format.
    virtual std::string_view foreign_system() const = 0;
    /// The oldest release of the system that it was built for, such as "11.0".
    virtual std::string minimum_os() const = 0;
    /// 2 if it is stamped as needing x86-64-v2, and so on. 0 without a stamp.
    virtual unsigned x86_level() const = 0;
    /// Whether it has packed relocations. A linker asks for `relr_version` only where the file uses libc's versions.
    virtual bool needs_glibc_relr() const = 0;
    /// Whether its search path is a RUNPATH, which serves its own needs alone.
    virtual bool has_runpath() const = 0;
    virtual std::vector<std::string_view> defined_versions() const = 0;
    virtual std::vector<NeededVersion> needed_versions() const = 0;
    /// What is loaded of it, without the linker's tables. Empty if that cannot be told.
    virtual std::vector<std::string_view> code_and_data() const = 0;
    /// The file's bytes from an address to the end of their segment. Empty if there are none, or that cannot be told.
    virtual std::string_view bytes_at(uint64_t address) const = 0;
    virtual std::optional<uint64_t> code_size() const = 0;
    /// The contents of a section. Empty if there is none.
    virtual std::string_view section(std::string_view name) const = 0;
    /// Its constants from the first place on that holds `text`. Empty if none does.
    virtual std::string_view constants_from(std::string_view text) const = 0;
    /// By their addresses, where the pointers to its own contents lead. That is a long read.
    virtual std::map<uint64_t, uint64_t> relocated_pointers() const = 0;
    virtual bool has_gpu_code() const = 0;
    virtual std::span<const GpuCode> gpu_code() const = 0;
    virtual std::span<const DeclaredOpen> declared_opens() const = 0;
    /// Whether it is merely assumed to be there, with whatever is asked of it.
    virtual bool is_opaque() const = 0;

    /// A symbol's name as the file spells it.
    virtual std::string spelling(std::string_view name) const = 0;

    /// The soname, or else the name of the file at `path`, without any directory.
    std::string_view true_name(std::string_view path) const { return base_name(soname().empty() ? path : soname()); }

    std::vector<Definition> exports() const {
        const std::vector<uint32_t> indices = export_indices();
        std::vector<Definition> found;
        found.reserve(indices.size());
        for (const uint32_t index : indices) found.push_back(definition(index));
        return found;
    }

    bool has_export(const SymbolName& name) const { return may_export(name) && !exports_named(name).empty(); }
    /// The names are separated by spaces.
    bool has_any_export(std::string_view names) const {
        return std::ranges::any_of(split_words(names), [this](std::string_view name) { return has_export(name); });
    }
};

inline SymbolName::SymbolName(std::string_view name)
    : start_(name.data()), length_(static_cast<uint32_t>(name.size())) {
    const auto byte = [&](size_t at) -> uint32_t { return static_cast<unsigned char>(name[at]); };
    // Four steps of "times 33, plus a byte" at once, so that they need not wait for each other.
    uint32_t hash = hash_;
    size_t at = 0;
    for (; at + 4 <= name.size(); at += 4)
        hash =
            (hash * 33 * 33 * 33 * 33) + (((((byte(at) * 33) + byte(at + 1)) * 33) + byte(at + 2)) * 33) + byte(at + 3);
    for (; at < name.size(); ++at) hash = (hash * 33) + byte(at);
    hash_ = hash;
}

}  // namespace libdoctor
