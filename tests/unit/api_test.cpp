#include <atomic>
#include <future>
#include <latch>
#include <thread>

#include <gtest/gtest.h>

#include "judge/session.h"
#include "libdoctor/check.h"
#include "memory_system.h"

namespace libdoctor {
namespace {

TEST(Api, JudgesOneFileUnderTwoEnvironmentsAtOnce) {
    constexpr int rounds = 5;
    std::latch both_ready(2);
    const auto verdicts_under = [&](const Environment& environment) {
        both_ready.arrive_and_wait();
        std::vector<Verdict> verdicts(rounds);
        for (Verdict& verdict : verdicts)
            verdict = check({DEMO_DIRECTORY "/libcomm.so"}, {.environment = environment}).targets.at(0).verdict;
        return verdicts;
    };
    auto bare = std::async(std::launch::async, verdicts_under, Environment());
    auto cured = std::async(std::launch::async, verdicts_under,
                            Environment{{"LD_LIBRARY_PATH", DEMO_DIRECTORY "/toolkit"}, {"LD_PRELOAD", "libgpurt.so"}});
    EXPECT_EQ(bare.get(), std::vector(rounds, Verdict::fails));
    EXPECT_EQ(cured.get(), std::vector(rounds, Verdict::loads));
}

TEST(Api, AnEarlierOpenKeepsItsCallerAndItsScope) {
    const auto system =
        system_of({{"/app/top.so"}, {.path = "/app/caller.so", .runpath = "/private"}, {"/private/libf.so"}});
    const Settings settings{
        .after = {{"/app/caller.so"}, {.library = "libf.so", .caller = "/app/caller.so", .deep = true}}};
    Session session(settings, Sysroot(settings).with_files(system));
    const Loaded loaded = session.examiner.load(session.resolve("/app/top.so"));
    EXPECT_EQ(session.examiner.judge(loaded).report.verdict, Verdict::loads);
    EXPECT_TRUE(loaded.target.launch.opens.at(1).deep);
}

TEST(Api, TellsItsListenerOfEachTargetInOrderAndOneAtATime) {
    const std::string slow = DEMO_DIRECTORY "/libcomm.so";
    const std::vector<std::string> targets{"/no/a", "/no/b", slow, "/no/c", "/bin/sh", "/no/d"};
    std::vector<std::string> reported;
    std::vector<size_t> counted;
    std::atomic<int> inside = 0;
    const auto alone = [&](const std::function<void()>& work) {
        EXPECT_EQ(++inside, 1);
        std::this_thread::yield();
        work();
        --inside;
    };
    check(targets, {.jobs = 4},
          {.on_target = [&](const TargetReport& report) { alone([&] { reported.push_back(report.target); }); },
           .on_progress = [&](size_t done, size_t) { alone([&] { counted.push_back(done); }); }});
    EXPECT_EQ(reported, targets);
    EXPECT_EQ(counted, (std::vector<size_t>{1, 2, 3, 4, 5, 6}));
}

TEST(Api, ThrowsOnlyWhereItCannotDoItsJob) {
    EXPECT_THROW(check({"/bin/sh"}, {.root = "/no/such/root"}), Error);
    EXPECT_EQ(count_findings(check({"/no/such/file"}, {}), Severity::error), 1U);
}

}  // namespace
}  // namespace libdoctor
