#include <gtest/gtest.h>

#include "format/text/shell_script.h"
#include "support/secrets.h"
#include "system/disk_tree.h"
#include "system/layered_tree.h"

namespace libdoctor {
namespace {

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
