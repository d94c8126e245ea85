#include "format/macho_symbols.h"

#include <array>
#include <cstdlib>
#include <memory>

#include "format/bytes.h"
#include "format/lief_module.h"
#include "support/text.h"
#include "system/isolated.h"

namespace libdoctor {

namespace {

using Gap = std::array<uint64_t, 2>;  ///< Where it starts, and its size.

/// LIEF copies every segment, and the code is most of a file. So it is shown a slice whose __TEXT ends after the load
/// commands. The result is the gap that this leaves, then the bytes around it.
std::string without_code(const MachoLayout& layout) {
    const std::string_view slice = layout.bytes.text();
    const uint64_t kept = MachoLayout::header_size + layout.bytes.read<uint32_t>(20);
    const auto code = std::ranges::find_if(layout.commands, [&](const Bytes& command) {
        return kind_of(command) == LoadCommand::segment && command.has_string(8, "__TEXT") &&
               command.read<uint64_t>(40) == 0 && command.read<uint64_t>(48) >= kept;
    });
    const Gap gap{kept, code == layout.commands.end() ? 0 : code->read<uint64_t>(48) - kept};
    std::string packed(sizeof gap, '\0');
    std::memcpy(packed.data(), gap.data(), sizeof gap);
    packed.append(slice.substr(0, kept)).append(slice.substr(kept + gap[1]));
    if (gap[1] > 0)
        std::memcpy(&packed[sizeof gap + static_cast<size_t>(code->text().data() - slice.data()) + 48], &kept,
                    sizeof kept);
    return packed;
}

/// The gap's pages are never touched, and so cost nothing.
std::string read_packed(const LiefModule& lief, std::string_view packed) {
    Gap gap{};
    std::memcpy(gap.data(), packed.data(), sizeof gap);
    packed.remove_prefix(sizeof gap);
    const size_t size = packed.size() + gap[1];
    const std::unique_ptr<char, void (*)(void*)> slice(static_cast<char*>(std::calloc(size, 1)), std::free);
    if (!slice) throw std::bad_alloc();
    packed.copy(slice.get(), gap[0]);
    packed.copy(slice.get() + gap[0] + gap[1], packed.size(), gap[0]);
    return lief.read_macho({slice.get(), size});
}

}  // namespace

MachoSymbols MachoSymbolReader::read(const MachoLayout& layout) const {
    constexpr size_t fields_per_record = 5;
    const auto start = [] { return std::make_unique<Isolated>(std::bind_front(read_packed, lief_module())); };
    const std::optional<std::string> records = lief_.get(start)->call(without_code(layout));
    if (!records) throw Malformed("its tables of imports and exports cannot be read");
    const std::vector<std::string_view> fields = split(*records, std::string_view("\0", 1));
    MachoSymbols symbols;
    for (size_t at = 0; at + fields_per_record < fields.size(); at += fields_per_record) {
        std::string name(fields[at + 1]);
        const int ordinal = std::stoi(std::string(fields[at + 2]));
        const bool weak = fields[at + 3] == "1";
        if (fields[at] == "E")
            symbols.exports.push_back({std::move(name), weak, ordinal, std::string(fields[at + 4])});
        else
            symbols.imports.push_back({std::move(name), ordinal, weak, fields[at] == "L"});
    }
    return symbols;
}

}  // namespace libdoctor
