#include <future>
#include <latch>

#include <gtest/gtest.h>

#include "libdoctor/check.h"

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

TEST(Api, ThrowsOnlyWhereItCannotDoItsJob) {
    EXPECT_THROW(check({"/bin/sh"}, {.root = "/no/such/root"}), Error);
    EXPECT_EQ(count_findings(check({"/no/such/file"}, {}), Severity::error), 1U);
}

}  // namespace
}  // namespace libdoctor
