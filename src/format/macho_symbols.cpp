#include "format/macho_symbols.h"

#include "format/bytes.h"
#include "format/lief_module.h"
#include "support/text.h"
#include "system/isolated.h"

namespace libdoctor {

MachoSymbols read_macho_symbols(std::string_view slice) {
    constexpr size_t fields_per_record = 5;
    const LiefModule& lief = lief_module();
    const std::optional<std::string> records = run_isolated(slice.size(), [&] { return lief.read_macho(slice); });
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
