// LIEF is an independent reader. tests/cli/test_macho_reader.py builds files for this, and any folder can be named.
#include <filesystem>
#include <set>

#include <LIEF/MachO.hpp>
#include <LIEF/logging.hpp>
#include <gtest/gtest.h>

#include "format/macho/macho_file.h"
#include "system/machine.h"

namespace libdoctor {
namespace {

namespace macho = LIEF::MachO;

using ImportTable = std::map<std::pair<std::string, int>, std::pair<bool, bool>>;  // To weak and lazy.
using ExportTable = std::set<std::tuple<std::string, bool, int>>;

ImportTable imports_by_lief(const macho::Binary& binary) {
    ImportTable imports;
    const auto add = [&](const LIEF::Symbol& symbol, int ordinal, bool weak, bool lazy) {
        auto& known = imports.try_emplace({symbol.name(), ordinal}, true, true).first->second;
        known = {known.first && weak, known.second && lazy};
    };
    if (const macho::DyldChainedFixups* fixups = binary.dyld_chained_fixups()) {
        for (const macho::BindingInfo& each : fixups->bindings())
            add(*each.symbol(), each.library_ordinal(), each.is_weak_import(), false);
    } else if (const macho::DyldInfo* info = binary.dyld_info()) {
        using enum macho::DyldBindingInfo::CLASS;
        for (const macho::DyldBindingInfo& each : info->bindings()) {
            const bool coalesces = each.binding_class() == WEAK;
            add(*each.symbol(), coalesces ? weak_coalescing : each.library_ordinal(),
                coalesces || each.is_weak_import(), each.binding_class() == LAZY);
        }
    } else {
        for (const macho::Symbol& each : binary.imported_symbols())
            add(each, each.library_ordinal() - (each.library_ordinal() >= 254 ? 256 : 0),
                (each.description() & 0x40U) != 0, false);
    }
    return imports;
}

ExportTable exports_by_lief(const macho::Binary& binary) {
    using enum macho::ExportInfo::FLAGS;
    ExportTable exports;
    const auto add_all = [&](const auto& table) {
        for (const macho::ExportInfo& each : table.exports())
            exports.emplace(each.symbol()->name(), each.has(WEAK_DEFINITION), each.has(REEXPORT) ? each.other() : 0);
    };
    if (binary.has_dyld_exports_trie())
        add_all(*binary.dyld_exports_trie());
    else if (binary.has_dyld_info())
        add_all(*binary.dyld_info());
    else
        for (const macho::Symbol& each : binary.symbols())
            if (each.category() == macho::Symbol::CATEGORY::EXTERNAL)
                exports.emplace(each.name(), (each.description() & 0x80U) != 0, 0);
    return exports;
}

/// Returns the number of records.
size_t compare_slice(const MachoLayout& layout, const macho::Binary& reference) {
    const MachoSymbols symbols = read_macho_symbols(layout);
    ImportTable imports;
    for (const MachoImport& each : symbols.imports)
        imports[{std::string(each.name), each.ordinal}] = {each.weak, each.lazy};
    ExportTable exports;
    for (const MachoExport& each : symbols.exports) exports.emplace(each.name, each.weak, each.ordinal);
    EXPECT_EQ(imports, imports_by_lief(reference));
    EXPECT_EQ(exports, exports_by_lief(reference));
    return imports.size() + exports.size();
}

TEST(MachoReader, AgreesWithLief) {
    const std::string folder(value_of(this_environment(), "LIBDOCTOR_MACHO_FILES"));
    if (folder.empty()) GTEST_SKIP() << "needs a folder in LIBDOCTOR_MACHO_FILES";
    LIEF::logging::disable();
    size_t records = 0;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
        const MappedFile file = entry.is_symlink() ? MappedFile() : MappedFile::open(entry.path()).or_empty();
        if (!has_macho_magic(file.bytes())) continue;
        SCOPED_TRACE(entry.path());
        const std::vector<MachoLayout> slices = read_macho_slices(file.bytes());
        const auto reference = macho::Parser::parse(entry.path().string());
        for (size_t i = 0; i < slices.size(); ++i)
            if (!slices[i].commands.empty() && slices[i].type != MachoType::object)
                records += compare_slice(slices[i], *reference->at(i));
    }
    EXPECT_GT(records, 0U);
    std::cout << records << " records were compared\n";
}

}  // namespace
}  // namespace libdoctor
