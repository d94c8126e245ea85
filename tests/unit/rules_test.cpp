#include <gtest/gtest.h>

#include "diagnose/diagnosis.h"
#include "diagnose/hazards/hazard_memo.h"
#include "diagnose/nearby/nearby_files.h"
#include "diagnose/verify_fixes.h"
#include "memory_system.h"

namespace libdoctor {
namespace {

struct Scene {
    Launch launch;
    Loader loader{{.processor = "x86_64"}};
    Process process = loader.load(launch);
    ArchivePaths archive;
    HazardMemo hazards;
    InstalledPackages packages{*launch.files};

    Context context(const NearbyFiles& nearby) { return {loader, nearby, packages, archive, hazards, launch, process}; }
};

struct MissingLibrary {
    MadeUpLibrary copy;
    std::string runpath;
    std::string library_path;
    Cause cause;
    std::string checked_fix;
};

TEST(SearchRules, NameTheCauseAndCheckAFix) {
    const std::string export_lib = "export LD_LIBRARY_PATH=/app/lib";
    const std::vector<MissingLibrary> rows{
        {{"/app/lib/libother.so"}, "", "", Cause::absent, ""},
        {{"/app/lib/libf.so.2"}, "", "", Cause::off_path, export_lib},
        {{"/app/lib/libf.so.2"}, "RIGIN/lib", "", Cause::bad_search_path, export_lib},
        {{"/app/lib/libf.so.2"}, "", "/app/lib/libf.so.2", Cause::bad_search_path, export_lib},
        {{"/app/lib/libf.so.3"}, "$ORIGIN/lib", "", Cause::other_version, ""},
        {{.path = "/app/lib/libf.so.2.1", .soname = "libf.so.2"},
         "$ORIGIN/lib",
         "",
         Cause::missing_soname_link,
         "ln -s libf.so.2.1 /app/lib/libf.so.2"},
    };
    for (const MissingLibrary& row : rows) {
        SCOPED_TRACE(name_of(row.cause));
        Scene scene{
            launch_in(system_of({{"/app/top.so", {"libf.so.2"}, "", row.runpath}, row.copy}), row.library_path)};
        const NearbyFiles nearby({});
        const Context context = scene.context(nearby);
        const std::vector<Finding> findings = verify_fixes(context, diagnose(context).drafts);
        ASSERT_EQ(findings.size(), 1U);
        EXPECT_EQ(findings[0].cause, row.cause);
        const auto checked = std::ranges::find(findings[0].fixes, true, &Fix::verified);
        EXPECT_EQ(checked == findings[0].fixes.end() ? "" : checked->command, row.checked_fix);
    }
}

TEST(NearbyFiles, AnswerForTheTreeThatIsAsked) {
    const NearbyFiles nearby({});
    const auto count_in = [&](std::shared_ptr<const FileTree> files) {
        Scene scene{launch_in(std::move(files))};
        return nearby.survey(scene.context(nearby), main_program, Reach::likely).starting_with("").size();
    };
    const auto base = system_of({{"/app/top.so"}});
    EXPECT_EQ(count_in(base), 1U);
    EXPECT_EQ(count_in(system_of({{"/app/top.so"}, {"/app/lib/liba.so"}, {"/app/lib/libb.so"}})), 3U);

    const auto changed = std::make_shared<LayeredTree>(std::shared_ptr<const FileTree>(base));
    changed->add_link("/elsewhere/liba.so", "/app/top.so");
    EXPECT_EQ(changed->edition_below("/app"), base->edition_below("/app"));
    changed->add_link("/app/lib/liba.so", "../top.so");
    EXPECT_EQ(count_in(changed), 2U);
    EXPECT_EQ(count_in(base), 1U);
}

}  // namespace
}  // namespace libdoctor
