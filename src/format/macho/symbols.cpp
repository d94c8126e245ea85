#include "format/macho/symbols.h"

#include <algorithm>
#include <map>
#include <utility>

namespace libdoctor {
namespace {

/// Reads a table from front to back.
class Cursor {
public:
    explicit Cursor(const Bytes& bytes, uint64_t offset = 0) : bytes_(bytes), offset_(offset) {}

    bool is_at_end() const { return offset_ >= bytes_.size(); }
    uint64_t offset() const { return offset_; }
    uint8_t byte() { return bytes_.read<uint8_t>(offset_++, what); }

    /// ULEB128. It also skips an SLEB128.
    uint64_t number() {
        uint64_t value = 0;
        for (unsigned shift = 0; shift < 70; shift += 7) {
            const uint8_t next = byte();
            value |= uint64_t{next & 0x7fU} << std::min(shift, 63U);
            if (next < 0x80) return value;
        }
        throw Malformed("a number in its imports or exports is too long");
    }

    std::string_view string() {
        const std::string_view text = bytes_.string(offset_, what);
        offset_ += text.size() + 1;
        return text;
    }

private:
    static constexpr std::string_view what = "an import or export";

    Bytes bytes_;
    uint64_t offset_;
};

/// A symbol may be bound in many places. It is weak or lazy only if it is so in all of them.
class ImportList {
public:
    void add(const MachoImport& import) {
        MachoImport& known = imports_.try_emplace({import.name, import.ordinal}, import).first->second;
        known.weak = known.weak && import.weak;
        known.lazy = known.lazy && import.lazy;
    }

    std::vector<MachoImport> sorted() const {
        std::vector<MachoImport> all;
        all.reserve(imports_.size());
        for (const auto& [key, import] : imports_) all.push_back(import);
        return all;
    }

private:
    std::map<std::pair<std::string_view, int>, MachoImport> imports_;
};

int ordinal_from(uint64_t number) { return static_cast<int>(std::min<uint64_t>(number, INT16_MAX)); }

/// In a field of so many bits, the top 15 values are the special ordinals.
int signed_ordinal(uint64_t field, unsigned bits) {
    const int64_t below_top = static_cast<int64_t>(field) - (int64_t{1} << bits);
    return below_top > -16 ? static_cast<int>(below_top) : ordinal_from(field);
}

enum class BindStream : uint8_t { eager, weak, lazy };

enum class BindOpcode : uint8_t {
    done,
    set_ordinal_immediate,
    set_ordinal,
    set_special_ordinal,
    set_symbol,
    set_type,
    set_addend,
    set_segment,
    add_address,
    bind,
    bind_and_add_address,
    bind_and_add_scaled,
    bind_times,
    threaded,
};

void read_bind_opcodes(const Bytes& opcodes, BindStream stream, ImportList& imports) {
    MachoImport next{.lazy = stream == BindStream::lazy};
    bool is_listed = false;
    for (Cursor cursor(opcodes); !cursor.is_at_end();) {
        const uint8_t byte = cursor.byte();
        const auto opcode = static_cast<BindOpcode>(byte >> 4U);
        const unsigned immediate = byte & 0xfU;
        is_listed = is_listed && opcode > BindOpcode::set_symbol;
        switch (opcode) {
            case BindOpcode::done:
                if (stream != BindStream::lazy) return;  // Each lazy entry ends with one.
                break;
            case BindOpcode::set_ordinal_immediate: next.ordinal = static_cast<int>(immediate); break;
            case BindOpcode::set_ordinal: next.ordinal = ordinal_from(cursor.number()); break;
            case BindOpcode::set_special_ordinal: next.ordinal = signed_ordinal(immediate, 4); break;
            case BindOpcode::set_symbol:
                next.name = cursor.string();
                next.weak = (immediate & 1U) != 0;
                break;
            case BindOpcode::bind_times: cursor.number(); [[fallthrough]];
            case BindOpcode::set_addend:
            case BindOpcode::set_segment:
            case BindOpcode::add_address:
            case BindOpcode::bind_and_add_address: cursor.number(); break;
            case BindOpcode::threaded:
                if (immediate == 0) cursor.number();  // The size of the table that the following binds fill.
                break;
            case BindOpcode::set_type:
            case BindOpcode::bind:
            case BindOpcode::bind_and_add_scaled: break;
            default: throw Malformed("its imports have an unknown opcode");
        }
        if (opcode < BindOpcode::bind || opcode > BindOpcode::bind_times || std::exchange(is_listed, true)) continue;
        if (next.name.empty()) throw Malformed("an import has no name");
        // The weak stream asks for coalescing, and finding nothing is harmless.
        imports.add(stream == BindStream::weak ? MachoImport{next.name, weak_coalescing, true} : next);
    }
}

/// Names may overlap in their table, so a small file could spell far more than any linker writes.
class NameBudget {
public:
    explicit NameBudget(const Bytes& table) : left_((256 * table.size()) + 4096) {}

    std::string_view spend(std::string_view name) {
        if (name.size() > left_) throw Malformed("the names of its imports or exports overlap");
        left_ -= name.size();
        return name;
    }

private:
    uint64_t left_;
};

void read_chained_imports(const Bytes& fixups, ImportList& imports) {
    constexpr std::string_view what = "the imports of the chained fixups";
    const Bytes table = fixups.from(fixups.read<uint32_t>(8, what), what);
    const Bytes names = fixups.from(fixups.read<uint32_t>(12, what), what);
    const auto layout = fixups.read<uint32_t>(20, what);
    if (layout < 1 || layout > 3 || fixups.read<uint32_t>(24, what) != 0)
        throw Malformed("its chained fixups have an unknown format");
    const bool wide = layout == 3;
    const unsigned ordinal_bits = wide ? 16 : 8;
    const uint64_t entry_size = 2U << layout;
    NameBudget budget(fixups);
    for (uint64_t i = 0; i < fixups.read<uint32_t>(16, what); ++i) {
        const uint64_t entry = table.word(i * entry_size, wide, what);
        imports.add({.name = budget.spend(names.string(entry >> (wide ? 32U : 9U), what)),
                     .ordinal = signed_ordinal(entry & ((1U << ordinal_bits) - 1), ordinal_bits),
                     .weak = (entry >> ordinal_bits & 1U) != 0});
    }
}

MachoExport export_at(Cursor cursor, std::string_view name) {
    constexpr uint64_t weak_export = 0x4;
    constexpr uint64_t reexport_flag = 0x8;
    const uint64_t flags = cursor.number();
    MachoExport found{.name = std::string(name), .weak = (flags & weak_export) != 0};
    if ((flags & reexport_flag) == 0) return found;
    found.ordinal = ordinal_from(cursor.number());
    found.alias = cursor.string();
    return found;
}

std::vector<MachoExport> read_export_trie(const Bytes& trie) {
    struct Edge {
        uint64_t node;
        size_t prefix_length;
        std::string_view label;
    };
    std::vector<MachoExport> exports;
    std::vector<Edge> pending(trie.empty() ? 0 : 1);
    std::vector<bool> is_visited(trie.size());
    NameBudget budget(trie);
    for (std::string name; !pending.empty();) {
        const Edge edge = pending.back();
        pending.pop_back();
        if (edge.node >= trie.size() || is_visited[edge.node]) throw Malformed("its export trie is not a tree");
        is_visited[edge.node] = true;
        name.resize(edge.prefix_length);
        name += edge.label;

        Cursor node(trie, edge.node);
        const uint64_t size = std::min(node.number(), trie.size());
        if (size > 0) budget.spend(exports.emplace_back(export_at(node, budget.spend(name))).alias);
        Cursor children(trie, node.offset() + size);
        const size_t first = pending.size();
        for (unsigned left = children.byte(); left > 0; --left) {
            const std::string_view label = budget.spend(children.string());
            pending.push_back({children.number(), name.size(), label});
        }
        std::reverse(pending.begin() + static_cast<ptrdiff_t>(first), pending.end());
    }
    return exports;
}

/// Before macOS 10.6, the symbol table was all that dyld had.
void read_symbol_table(const MachoLayout& layout, ImportList* imports, std::vector<MachoExport>* exports) {
    constexpr unsigned weak_reference = 0x40;
    constexpr unsigned weak_definition = 0x80;
    NameBudget budget(layout.strings);
    for (uint64_t offset = 0; layout.symbols.holds(offset, 16); offset += 16) {
        const auto type = layout.symbols.read<uint8_t>(offset + 4);
        const unsigned description = layout.symbols.read<uint16_t>(offset + 6);
        if ((type & 0xf1U) != 1) continue;  // It is local, private or for debuggers.
        const std::string_view name =
            budget.spend(layout.strings.string(layout.symbols.read<uint32_t>(offset), "a symbol's name"));
        const unsigned library = description >> 8U;
        const bool is_undefined = (type & 0xeU) == 0 || (type & 0xeU) == 0xc;
        if (is_undefined && imports != nullptr)
            imports->add({name, library >= 254 ? signed_ordinal(library, 8) : static_cast<int>(library),
                          (description & weak_reference) != 0});
        if (!is_undefined && exports != nullptr)
            exports->push_back({std::string(name), (description & weak_definition) != 0});
    }
}

}  // namespace

MachoSymbols read_macho_symbols(const MachoLayout& layout) {
    ImportList imports;
    MachoSymbols symbols;
    if (!layout.chained_fixups.empty()) {
        read_chained_imports(layout.chained_fixups, imports);
    } else if (layout.has_dyld_info) {
        read_bind_opcodes(layout.binds, BindStream::eager, imports);
        read_bind_opcodes(layout.weak_binds, BindStream::weak, imports);
        read_bind_opcodes(layout.lazy_binds, BindStream::lazy, imports);
    } else {
        read_symbol_table(layout, &imports, nullptr);
    }
    symbols.imports = imports.sorted();

    if (layout.export_trie)
        symbols.exports = read_export_trie(*layout.export_trie);
    else
        read_symbol_table(layout, nullptr, &symbols.exports);
    return symbols;
}

}  // namespace libdoctor
