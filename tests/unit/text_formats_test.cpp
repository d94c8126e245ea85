#include <gtest/gtest.h>

#include "environment/packages/versions.h"
#include "format/text/shell_script.h"
#include "support/secrets.h"
#include "system/disk_tree.h"
#include "system/layered_tree.h"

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

TEST(ShellScripts, AValueThatDoublesOnEachLineIsGivenUp) {
    std::string script = "A=12345678\n";
    for (int i = 0; i < 60; ++i) script += "A=$A$A\n";
    LayeredTree files(open_disk(), "/dev/null", "/");
    files.add_file("/script", MappedFile::holding(script), {});
    EXPECT_EQ(assignments_to(files, "/script", "A", {}).back().value, "");
}

TEST(Secrets, AnAddressLosesItsCredentialsAndNothingElse) {
    const std::vector<std::pair<std::string, std::string>> cases{
        {"https://me:p@ss@host/team/linux-64", "https://host/team/linux-64"},
        {"https://TOKEN@host/kit.git", "https://host/kit.git"},
        {"https://host/t/ab-123/team", "https://host/team"},
        {"https://host/kit.whl?X-Amz-Signature=1", "https://host/kit.whl"},
        {"git+ssh://git:pass@host/kit.git", "git+ssh://git@host/kit.git"},
        {"file:///srv/t/wheels/a@b.whl", "file:///srv/t/wheels/a@b.whl"},
    };
    for (const auto& [address, plain] : cases) EXPECT_EQ(without_credentials(address), plain);
}

}  // namespace
}  // namespace libdoctor
