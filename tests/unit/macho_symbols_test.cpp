// Tables that no linker here writes.
#include <gtest/gtest.h>

#include "format/macho/symbols.h"

namespace libdoctor {
namespace {

using namespace std::string_view_literals;

Bytes table_of(std::string_view bytes) { return {bytes, std::endian::little}; }

TEST(MachoSymbols, ReadsThreadedBinds) {
    // A table of two: _a from library 1, and a weak _b from any. Then a segment is chosen, and the table applied.
    const Bytes binds = table_of("\xd0\x02\x11\x40_a\0\x90\x3e\x41_b\0\x90\x72\x08\xd1\0"sv);
    const std::vector<MachoImport> imports = read_macho_symbols({.has_dyld_info = true, .binds = binds}).imports;
    ASSERT_EQ(imports.size(), 2U);
    EXPECT_EQ(std::tuple(imports[0].name, imports[0].ordinal, imports[0].weak), std::tuple("_a", 1, false));
    EXPECT_EQ(std::tuple(imports[1].name, imports[1].ordinal, imports[1].weak), std::tuple("_b", flat_lookup, true));
}

TEST(MachoSymbols, ReadsAReexportUnderAnotherName) {
    const std::vector<MachoExport> exports =
        read_macho_symbols({.export_trie = table_of("\0\x01_f\0\x06\x05\x08\x02_g\0\0"sv)}).exports;
    ASSERT_EQ(exports.size(), 1U);
    EXPECT_EQ(std::tuple(exports[0].name, exports[0].ordinal, exports[0].alias), std::tuple("_f", 2, "_g"));
}

TEST(MachoSymbols, RefusesATrieWithALoop) {
    EXPECT_THROW(read_macho_symbols({.export_trie = table_of("\0\x01_\0\0"sv)}), Malformed);
}

}  // namespace
}  // namespace libdoctor
