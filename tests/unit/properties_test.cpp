#include <rapidcheck.h>

#include <gtest/gtest.h>

#include "jobs/gate/baseline.h"
#include "support/escape.h"
#include "support/paths.h"
#include "support/text.h"
#include "system/disk_tree.h"
#include "targets.h"

namespace libdoctor {
namespace {

/// Short texts of few letters meet the special cases far more often than arbitrary ones.
std::string text_of(const std::string& letters) {
    return *rc::gen::container<std::string>(rc::gen::elementOf(letters));
}

TEST(Property, PrintableTextHoldsNoControlCodeAndIsLeftAlone) {
    EXPECT_TRUE(rc::check([](const std::string& text) {
        const std::string safe = printable(text);
        return printable(safe) == safe &&
               std::ranges::none_of(safe, [](unsigned char c) { return c < ' ' || c == 0x7f; });
    }));
}

TEST(Property, TheWayBetweenTwoDirectoriesLeadsThere) {
    EXPECT_TRUE(rc::check([] {
        const std::string from = normalize("/" + text_of("ab./"));
        const std::string to = normalize("/" + text_of("ab./"));
        return normalize(to) == to && normalize(join_path(from, relative_path(from, to))) == to;
    }));
}

TEST(Property, VersionsOrderAsTheirNumbers) {
    EXPECT_TRUE(rc::check([](uint16_t one, uint16_t other) {
        return version_less("GLIBC_2." + std::to_string(one), "GLIBC_2." + std::to_string(other)) == (one < other);
    }));
}

TEST(Property, ASwapIsOneEdit) {
    EXPECT_TRUE(rc::check([] {
        const std::string start = text_of("abc");
        const std::string end = text_of("abc");
        return edit_distance(start + "ab" + end, start + "ba" + end) == 1 &&
               edit_distance(start, end) == edit_distance(end, start);
    }));
}

TEST(Property, ABaselineReadsBackWhole) {
    EXPECT_TRUE(rc::check([](const std::set<unsigned>& numbers) {
        BaselineEntries entries;
        for (const unsigned number : numbers)
            entries.insert("lib" + std::to_string(number) + ".so undefined-symbol - - f");
        return parse_baseline(baseline_text(entries), "") == entries;
    }));
}

TEST(Property, NoReaderFailsOnADamagedLibrary) {
    const std::string whole = open_disk()->read_text(DEMO_DIRECTORY "/libcomm.so");
    ASSERT_FALSE(whole.empty());
    EXPECT_TRUE(rc::check([&](const std::map<uint16_t, char>& changes) {
        std::string bytes = whole;
        for (const auto& [place, byte] : changes) bytes[place % 2048U] = byte;
        for (const FuzzTarget& target : fuzz_targets()) target.feed(bytes);
    }));
}

}  // namespace

}  // namespace libdoctor
