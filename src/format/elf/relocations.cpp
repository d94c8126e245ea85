#include "format/elf/relocations.h"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "support/parallel.h"

namespace libdoctor {
namespace {

/// The relocation types that are looked up in a way of their own. 0 means that there is none.
struct RelocationTypes {
    Cpu cpu = Cpu::none;
    uint32_t copy = 0;
    uint32_t jump_slot = 0;
    uint32_t indirect_relative = 0;
    uint32_t tls_descriptor = 0;
    std::array<uint32_t, 2> static_tls{};
};

constexpr std::array<RelocationTypes, 12> relocation_types{{
    {Cpu::x86_64, 5, 7, 37, 36, {18, 0}},
    {Cpu::i386, 5, 7, 42, 41, {14, 37}},
    {Cpu::aarch64, 1024, 1026, 1032, 1031, {1030, 0}},
    {Cpu::arm, 20, 22, 160, 13, {19, 0}},
    {Cpu::ppc, 19, 21, 248, 0, {73, 0}},
    {Cpu::ppc64, 19, 21, 248, 0, {73, 0}},
    {Cpu::s390, 9, 11, 61, 0, {56, 0}},
    {Cpu::riscv, 4, 5, 58, 12, {10, 11}},
    {Cpu::loongarch, 4, 5, 12, 14, {10, 11}},
    {Cpu::mips, 126, 127, 128, 0, {47, 48}},
    {Cpu::sparc, 19, 21, 249, 0, {78, 0}},
    {Cpu::sparc64, 19, 21, 249, 0, {79, 0}},
}};

// The ways in which one symbol is used, as bits.
constexpr uint8_t by_address = 1;
constexpr uint8_t by_call = 2;
constexpr uint8_t by_copy = 4;
constexpr uint8_t by_static_tls = 8;
constexpr uint8_t by_descriptor = 16;

class RelocationReader {
public:
    RelocationReader(const ElfLayout& layout, const ElfDynamic& dynamic, const ElfSymbolTable& symbols,
                     const ElfHashTable& hash_table)
        : layout_(layout), dynamic_(dynamic), symbols_(symbols), hash_table_(hash_table) {
        const auto* known = std::ranges::find(relocation_types, layout.architecture().cpu, &RelocationTypes::cpu);
        if (known != relocation_types.end()) types_ = *known;
    }

    ElfRelocations read(const ElfVersions& versions) {
        read_table(Tag::rela, Tag::rela_size, true, dynamic_.value(Tag::rela_relative_count).value_or(0));
        read_table(Tag::rel, Tag::rel_size, false, dynamic_.value(Tag::rel_relative_count).value_or(0));
        const bool plt_has_addends = dynamic_.value(Tag::plt_relocations_kind) == static_cast<uint64_t>(Tag::rela);
        read_table(Tag::plt_relocations, Tag::plt_relocations_size, plt_has_addends, 0);
        read_packed_table(Tag::android_rel, Tag::android_rel_size);
        read_packed_table(Tag::android_rela, Tag::android_rela_size);
        if (types_.cpu == Cpu::mips) read_mips_got();

        std::vector<uint32_t> used;
        for (uint32_t index = 0; index < uses_.size(); ++index)
            if (uses_[index] != 0) used.push_back(index);
        const std::vector<SymbolName> names = names_of(used);
        result_.references.reserve(used.size() + (used.size() / 4));
        for (size_t i = 0; i < used.size(); ++i) add_references(used[i], names[i], versions);
        return std::move(result_);
    }

private:
    /// Waiting for the names to come from memory is most of the work for a large C++ library.
    std::vector<SymbolName> names_of(const std::vector<uint32_t>& indices) const {
        constexpr size_t batch = 8192;
        constexpr size_t ahead = 12;
        std::vector<SymbolName> names(indices.size());
        for_each_in_parallel((indices.size() + batch - 1) / batch, 1, [&](size_t number) {
            for (size_t i = number * batch; i < std::min((number + 1) * batch, indices.size()); ++i) {
                if (i + ahead < indices.size()) symbols_.prefetch_name(indices[i + ahead]);
                const ElfSymbol symbol = symbols_.at(indices[i]);
                if (symbol.scope != SymbolScope::local && !symbol.is_hidden()) names[i] = symbols_.name_of(symbol);
            }
        });
        return names;
    }

    void read_table(Tag table_tag, Tag size_tag, bool has_addends, uint64_t relative_count) {
        const uint64_t size = dynamic_.value(size_tag).value_or(0);
        if (size == 0 || !dynamic_.has(table_tag)) return;
        const Bytes table = dynamic_.table(table_tag, "a relocation table").slice(0, size, "a relocation table");
        const uint64_t entry_size = layout_.word_size() * (has_addends ? 3 : 2);
        // Relative relocations come first and name no symbol. They are most of the table, so they stay unread.
        for (uint64_t entry = relative_count; entry < size / entry_size; ++entry) {
            const auto [symbol, type] = symbol_and_type(table, (entry * entry_size) + layout_.word_size());
            if (type == 0) continue;
            if (type == types_.indirect_relative) result_.has_indirect_relative = true;
            note(symbol, use_of(type, table_tag == Tag::plt_relocations));
        }
    }

    static uint64_t packed_number(const Bytes& table, uint64_t& at) {
        uint64_t value = 0;
        for (unsigned shift = 0;; shift += 7) {
            const auto byte = table.read<uint8_t>(at++, "a packed relocation");
            if (shift < 64) value |= uint64_t{byte & 0x7fU} << shift;
            if (byte < 0x80) return value;
        }
    }

    /// Android packs its relocations as SLEB128 numbers, in groups whose members may share a field.
    void read_packed_table(Tag table_tag, Tag size_tag) {
        if (!dynamic_.has(table_tag)) return;
        const Bytes table = dynamic_.table(table_tag, "a relocation table")
                                .slice(0, dynamic_.value(size_tag).value_or(0), "a relocation table");
        if (!table.text().starts_with("APS2")) throw Malformed("its packed relocations have an unknown format");
        uint64_t at = 4;
        const auto next = [&] { return packed_number(table, at); };
        const auto read_info = [&] {
            const uint64_t info = next();
            const auto type = static_cast<uint32_t>(layout_.wide() ? info : info & 0xffU);
            if (type != 0)
                note(static_cast<uint32_t>(layout_.wide() ? info >> 32U : info >> 8U & 0xffffffU), use_of(type, false));
        };
        uint64_t left = next();
        next();  // The first offset.
        while (left > 0) {
            const uint64_t size = std::clamp<uint64_t>(next(), 1, left);
            const uint64_t flags = next();
            const bool shares_info = (flags & 1U) != 0;
            const bool shares_step = (flags & 2U) != 0;
            const bool has_own_addends = (flags & 12U) == 8;
            if (shares_step) next();
            if (shares_info) read_info();
            if ((flags & 12U) == 12) next();
            for (uint64_t i = 0; i < size && (!shares_step || !shares_info || has_own_addends); ++i) {
                if (!shares_step) next();
                if (!shares_info) read_info();
                if (has_own_addends) next();
            }
            left -= size;
        }
    }

    std::pair<uint32_t, uint32_t> symbol_and_type(const Bytes& table, uint64_t offset) const {
        if (!layout_.wide()) {
            const auto info = table.read<uint32_t>(offset);
            return {info >> 8U, info & 0xffU};
        }
        if (types_.cpu == Cpu::mips) return {table.read<uint32_t>(offset), table.read<uint8_t>(offset + 7)};
        const auto info = table.read<uint64_t>(offset);
        return {static_cast<uint32_t>(info >> 32U), static_cast<uint32_t>(info)};
    }

    uint8_t use_of(uint32_t type, bool in_plt) const {
        if (type == types_.jump_slot || (in_plt && types_.cpu == Cpu::none)) return by_call;
        if (type == types_.copy) return by_copy;
        if (type == types_.tls_descriptor) return by_descriptor;
        return type == types_.static_tls[0] || type == types_.static_tls[1] ? by_static_tls : by_address;
    }

    /// MIPS binds the tail of its symbol table through the GOT, without relocations.
    void read_mips_got() {
        const uint64_t end =
            std::min<uint64_t>(dynamic_.value(Tag::mips_symbol_count).value_or(0), symbols_.capacity());
        for (uint64_t index = dynamic_.value(Tag::mips_first_got_symbol).value_or(end); index < end; ++index) {
            const ElfSymbol symbol = symbols_.at(static_cast<uint32_t>(index));
            const bool has_stub = !symbol.is_defined() && symbol.is_function() && symbol.value != 0;
            note(static_cast<uint32_t>(index), has_stub ? by_call : by_address);
        }
    }

    void note(uint32_t symbol, uint8_t use) {
        if (symbol == 0) return note_own(use);
        if (symbol >= uses_.size()) {
            if (symbol >= symbols_.capacity())
                throw Malformed(fmt::format("a relocation names symbol {}, beyond the symbol table", symbol));
            uses_.resize(size_t{symbol} + 1);
        }

        uses_[symbol] |= use;
    }

    void note_own(uint8_t uses) {
        if ((uses & by_static_tls) != 0) result_.own_static_tls = true;
        if ((uses & by_descriptor) != 0) result_.own_tls_descriptor = true;
    }

    void add_references(uint32_t index, const SymbolName& name, const ElfVersions& versions) {
        const uint8_t uses = uses_[index];
        const ElfSymbol symbol = symbols_.at(index);
        if (symbol.scope == SymbolScope::local || symbol.is_hidden()) return note_own(uses);

        Reference reference{.name = name,
                            .index = index,
                            .version = versions.of_symbol(index),
                            .weak = symbol.scope == SymbolScope::weak,
                            .defined_here = symbol.is_defined(),
                            .is_in_own_table = symbol.is_defined() && hash_table_.lists(index, name),
                            .is_protected = symbol.visibility == Visibility::protected_,
                            .seen_at_link_time = symbol.type != SymbolType::none && symbol.type != SymbolType::tls,
                            .static_tls = (uses & by_static_tls) != 0,
                            .tls_descriptor = (uses & by_descriptor) != 0};
        result_.has_protected_or_copied |= reference.is_protected || (uses & by_copy) != 0;
        result_.has_fixed_thread_data |= reference.static_tls || reference.tls_descriptor;
        const auto add = [&](Use use) {
            reference.use = use;
            result_.references.push_back(reference);
        };
        if (symbol.type == SymbolType::tls || reference.static_tls) return add(Use::thread_local_data);
        if ((uses & by_copy) != 0) add(Use::copy);
        if ((uses & by_address) != 0) add(Use::address);
        if ((uses & by_call) != 0) add(Use::call);
    }

    const ElfLayout& layout_;
    const ElfDynamic& dynamic_;
    const ElfSymbolTable& symbols_;
    const ElfHashTable& hash_table_;
    RelocationTypes types_;
    std::vector<uint8_t> uses_;  ///< By symbol index.

    ElfRelocations result_;
};

}  // namespace

ElfRelocations read_relocations(const ElfLayout& layout, const ElfDynamic& dynamic, const ElfSymbolTable& symbols,
                                const ElfHashTable& hash_table, const ElfVersions& versions) {
    return RelocationReader(layout, dynamic, symbols, hash_table).read(versions);
}

std::map<uint64_t, uint64_t> read_relocated_pointers(const ElfLayout& layout, const ElfDynamic& dynamic) {
    const Bytes table = dynamic.table(Tag::rela, "a relocation table");
    const uint64_t word = layout.word_size();
    const uint64_t count = std::min(dynamic.value(Tag::rela_relative_count).value_or(0), table.size() / (3 * word));
    std::map<uint64_t, uint64_t> pointers;
    for (uint64_t at = 0; at < count * 3 * word; at += 3 * word)
        pointers[table.word(at, layout.wide())] = table.word(at + (2 * word), layout.wide());
    return pointers;
}

}  // namespace libdoctor
