#include <gtest/gtest.h>

#include "environment/versions.h"
#include "format/text/shell_script.h"
#include "format/text/shell_words.h"

namespace libdoctor {
namespace {

TEST(Requirements, AllowTheVersionsThatTheirManagersDo) {
    const std::vector<std::tuple<std::string, std::string, bool>> cases{
        {"2.1.0", "==2.1", true},           {"2.1.0+cu121", "==2.1.0", true},
        {"2.1.1", "==2.1.0", false},        {"2.1.0+cpu", "==2.1.0+cu121", false},
        {"1.26.4", "~=1.24", true},         {"2.0", "~=1.24", false},
        {"1.10", ">=1.9,<2.0a0", true},     {"2.1", ">=1.9,<2.0a0", false},
        {"3.12.1", "3.12.* *_cp312", true}, {"3.121", "3.12.*", false},
        {"1.5", "1.4.*|1.5.*", true},       {"1.5", "!=1.5", false},
        {"1.0", "@ file:///src", true},     {"1.0", "", true},
    };
    for (const auto& [version, allowed, is_allowed] : cases)
        EXPECT_EQ(is_allowed_version(version, allowed), is_allowed) << version << " for " << allowed;
}

TEST(ShellWords, ExpandAsInAShellOrNotAtAll) {
    const ShellVariables variables{.values = {{"0", "/opt/bin/tool"}, {"TOP", "/a b"}}, .unknown = {"LOST"}};
    const std::vector<std::pair<std::string, std::optional<std::string>>> cases{
        {R"("$TOP"/lib:${NONE})", "/a b/lib:"},
        {"'$TOP'", "$TOP"},
        {"${NONE:-/x}${NONE:+:$NONE}", "/x"},
        {R"sh("$(dirname "$0")/lib")sh", "/opt/bin/lib"},
        {"$LOST/lib", std::nullopt},
        {"$(cat list)", std::nullopt},
    };
    for (const auto& [word, expanded] : cases) EXPECT_EQ(expand_word(word, variables), expanded) << word;
}

TEST(ShellScripts, AValueThatDoublesOnEachLineIsGivenUp) {
    std::string script = "A=12345678\n";
    for (int i = 0; i < 60; ++i) script += "A=$A$A\n";
    EXPECT_EQ(assignments_to(script, "A", {}).back().value, "");
}

}  // namespace
}  // namespace libdoctor
