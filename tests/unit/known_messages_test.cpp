#include "format/text/messages/known_messages.h"

#include <gtest/gtest.h>

#include "support/text.h"
#include "system/disk_tree.h"

namespace libdoctor {
namespace {

TEST(KnownMessages, EachRowHasASample) {
    const std::string samples = open_disk()->read_text(SOURCE_DIRECTORY "/tests/cli/messages.txt");
    std::set<const KnownMessage*> seen;
    for (const std::string_view line : split_words(samples, "\n"))
        for (const LoggedFailure& failure : find_failures(line))
            if (failure.known != nullptr && line.starts_with(failure.known->host)) seen.insert(failure.known);
    for (const KnownMessage& row : known_messages()) EXPECT_TRUE(seen.contains(&row)) << row.words;
}

}  // namespace
}  // namespace libdoctor
