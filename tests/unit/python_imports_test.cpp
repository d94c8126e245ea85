#include <fmt/format.h>
#include <gtest/gtest.h>

#include "environment/python/imports.h"
#include "memory_system.h"

namespace libdoctor {
namespace {

/// Each module imports a package of its own, one module for certain, and one only maybe.
std::shared_ptr<LayeredTree> site_with_modules(size_t count) {
    auto files = system_of({});
    std::string start;
    for (size_t i = 0; i < count; ++i) {
        start += fmt::format("import kit.m{}\n", i);
        const std::string script =
            fmt::format("import other{0}\nfrom . import sure{0}\nif CDLL:\n    import kit.maybe{0}\n", i);
        files->add_file(fmt::format("/site/kit/m{}.py", i), MappedFile::holding(script), {.mode = 0644});
    }
    files->add_file("/site/kit/__init__.py", MappedFile::holding(start), {.mode = 0644});
    return files;
}

TEST(PythonImports, FollowsEveryModuleThatIsCertain) {
    const auto files = site_with_modules(400);
    const PackageImports shared = PythonImports(*files).of("/site", "kit");
    EXPECT_TRUE(shared.certain.contains("kit.sure7"));
    EXPECT_FALSE(shared.certain.contains("kit.maybe7"));
    EXPECT_TRUE(shared.packages.contains("other399"));
}

}  // namespace
}  // namespace libdoctor
