// LIEF is an independent reader. Wine's DLLs are the samples, unless $LIBDOCTOR_PE_FILES names another folder.
#include <filesystem>

#include <LIEF/PE.hpp>
#include <LIEF/logging.hpp>
#include <gtest/gtest.h>

#include "format/pe/pe_file.h"
#include "system/machine.h"

namespace libdoctor {
namespace {

void expect_same_imports(const PeFile& ours, const LIEF::PE::Binary& theirs) {
    std::vector<std::pair<std::string, std::string>> expected;
    for (const LIEF::PE::Import& dll : theirs.imports())
        for (const LIEF::PE::ImportEntry& entry : dll.entries())
            expected.emplace_back(dll.name(),
                                  entry.is_ordinal() ? "#" + std::to_string(entry.ordinal()) : entry.name());
    std::vector<std::pair<std::string, std::string>> found;
    for (const Reference& each : ours.references()) found.emplace_back(ours.library_of(each), each.name.text());
    EXPECT_EQ(found, expected);
    EXPECT_EQ(ours.delayed_names().size(), theirs.delay_imports().size());
}

void expect_same_exports(const PeFile& ours, const LIEF::PE::Export& theirs) {
    for (const LIEF::PE::ExportEntry& entry : theirs.entries()) {
        // LIEF reports the target of a forwarder without a name as its name.
        if (entry.name().empty() || (entry.is_extern() && entry.name().find('.') != std::string::npos)) continue;
        const std::string& name = entry.name();
        const auto forward = entry.forward_information();
        const std::string forwarder = entry.is_forwarded() ? forward.library + "." + forward.function : "";
        const PeFile::Export found = ours.find_export(name).value_or(PeFile::Export{UINT32_MAX});
        EXPECT_EQ(found.slot + theirs.ordinal_base(), entry.ordinal()) << name;
        EXPECT_EQ(found.forwarder, forwarder);
    }
}

TEST(PeReader, AgreesWithLief) {
    LIEF::logging::disable();
    const std::string named(value_of(this_environment(), "LIBDOCTOR_PE_FILES"));
    const std::string folder = named.empty() ? "/usr/lib/x86_64-linux-gnu/wine/x86_64-windows" : named;
    if (!std::filesystem::is_directory(folder)) GTEST_SKIP() << "needs " << folder;
    size_t compared = 0;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
        const MappedFile bytes = MappedFile::open(entry.path()).or_empty();
        if (!has_pe_magic(bytes.bytes()) || (named.empty() && entry.path().filename().string()[0] != 's')) continue;
        SCOPED_TRACE(entry.path());
        const PeFile ours(bytes.bytes());
        const auto theirs = LIEF::PE::Parser::parse(entry.path().string());
        ASSERT_NE(theirs, nullptr);
        expect_same_imports(ours, *theirs);
        if (theirs->has_exports()) expect_same_exports(ours, *theirs->get_export());
        ++compared;
    }
    EXPECT_GT(compared, 0U);
    RecordProperty("files", std::to_string(compared));
}

}  // namespace
}  // namespace libdoctor
