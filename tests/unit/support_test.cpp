#include <atomic>
#include <latch>
#include <mutex>
#include <set>
#include <stdexcept>
#include <thread>

#include <gtest/gtest.h>

#include "support/copy_on_write.h"
#include "support/escape.h"
#include "support/memo.h"
#include "support/parallel.h"
#include "support/paths.h"
#include "support/task_group.h"
#include "support/text.h"

namespace libdoctor {
namespace {

TEST(Paths, Normalize) {
    EXPECT_EQ(normalize("/a/./b//../c/"), "/a/c");
    EXPECT_EQ(normalize("/../a"), "/a");
    EXPECT_EQ(normalize("../../a/.."), "../..");
    EXPECT_EQ(normalize("a/.."), ".");
}

TEST(Paths, RelativePath) {
    EXPECT_EQ(relative_path("/opt/app/bin", "/opt/app/lib/x"), "../lib/x");
    EXPECT_EQ(relative_path("/opt", "/opt"), "");
}

TEST(Paths, LibraryStem) {
    EXPECT_EQ(library_stem("/lib/libssl.so.1.1"), "libssl");
    EXPECT_EQ(library_stem("libldap-2.5.so.0"), "libldap");
    EXPECT_EQ(library_stem("libpython3.11.so.1.0"), "libpython");
    EXPECT_EQ(library_stem("libxml2.so.2"), "libxml2");
}

TEST(Text, Patterns) {
    EXPECT_TRUE(matches_any("PyInit_fast", "luaopen_* PyInit_*"));
    EXPECT_TRUE(matches("libasan", "lib?san"));
    EXPECT_FALSE(matches("libasan.so", "lib*san"));
    EXPECT_FALSE(matches_any("", ""));
}

TEST(Escape, KeepsGoodUtf8Only) {
    EXPECT_EQ(printable("größe €"), "größe €");
    EXPECT_EQ(printable("\x1b[0m\xc0\xaf\xe2\x82"), R"(\x1b[0m\xc0\xaf\xe2\x82)");
}

TEST(Escape, ShellWords) {
    EXPECT_EQ(shell_word("/usr/lib:/opt"), "/usr/lib:/opt");
    EXPECT_EQ(shell_word("$ORIGIN's"), R"('$ORIGIN'\''s')");
    EXPECT_EQ(shell_path("-rf"), "./-rf");
}

TEST(Memo, MakesEachValueOnceAndKeepsItInPlace) {
    constexpr size_t keys = 3000;
    constexpr size_t rounds = 4;
    const Memo<std::string, size_t> memo;
    std::atomic<size_t> made = 0;
    std::vector<const size_t*> answers(keys * rounds);
    for_each_in_parallel(answers.size(), rounds, [&](size_t i) {
        answers[i] = &memo.get(std::to_string(i / rounds), [&] {
            ++made;
            return i / rounds;
        });
    });
    EXPECT_EQ(made, keys);
    for (size_t i = 0; i < answers.size(); ++i) {
        ASSERT_EQ(answers[i], &memo.get(std::to_string(i / rounds), [] { return SIZE_MAX; }));
        ASSERT_EQ(*answers[i], i / rounds);
    }
}

TEST(Lazy, LetsAWaitingThreadTryAgainAfterAFailure) {
    constexpr unsigned threads = 6;
    const Lazy<unsigned> lazy;
    std::atomic<unsigned> tries = 0;
    std::atomic<unsigned> answers = 0;
    for_each_in_parallel(threads, threads, [&](size_t) {
        try {
            answers += lazy.get([&] {
                std::this_thread::yield();
                if (++tries <= 2) throw std::runtime_error("not yet");
                return 1U;
            });
        } catch (const std::runtime_error&) {
            answers += 100;
        }
    });
    EXPECT_EQ(tries, 3U);
    EXPECT_EQ(answers, 200 + threads - 2);
}

TEST(TaskGroup, RunsTheTasksThatItsTasksAdd) {
    for (const unsigned jobs : {1U, 5U}) {
        std::atomic<int> leaves = 0;
        std::function<void(int)> branch;
        const ThreadPool pool(jobs);
        TaskGroup group;
        branch = [&](int depth) {
            if (depth == 0) ++leaves;
            for (int i = 0; i < 2 && depth > 0; ++i) group.add([&, depth] { branch(depth - 1); });
        };
        branch(10);
        group.finish();
        EXPECT_EQ(leaves, 1024);
    }
}

TEST(TaskGroup, EndsAtTheFirstException) {
    int done = 0;
    TaskGroup group;
    group.add([&] { ++done; });
    group.add([] { throw std::length_error("first"); });
    group.add([&] { ++done; });
    EXPECT_THROW(group.finish(), std::length_error);
    EXPECT_EQ(done, 1);
}

size_t threads_in_nested_loops(unsigned jobs) {
    const ThreadPool pool(jobs);
    std::mutex mutex;
    std::set<std::thread::id> threads;
    std::atomic<size_t> sum = 0;
    for (int round = 0; round < 10; ++round)
        for_each_in_parallel(10, 1, [&](size_t) {
            for_each_in_parallel(10, 1, [&](size_t number) {
                sum += number;
                std::this_thread::yield();
                const std::scoped_lock lock(mutex);
                threads.insert(std::this_thread::get_id());
            });
        });
    EXPECT_EQ(sum, 4500U);
    return threads.size();
}

TEST(ThreadPool, KeepsToItsSizeInNestedLoops) { EXPECT_LE(threads_in_nested_loops(4), 4U); }

TEST(ThreadPool, HandsAHelpersExceptionToTheCallerAndGoesOn) {
    const ThreadPool pool(2);
    std::latch both_have_come(2);
    const auto caller = std::this_thread::get_id();
    const auto fail_as_helper = [&](size_t) {
        both_have_come.arrive_and_wait();
        if (std::this_thread::get_id() != caller) throw std::length_error("helper");
    };
    EXPECT_THROW(for_each_in_parallel(2, 1, fail_as_helper), std::length_error);
    std::latch again(2);
    for_each_in_parallel(2, 1, [&](size_t) { again.arrive_and_wait(); });
}

TEST(CopyOnWrite, LeavesItsCopiesAlone) {
    const CopyOnWrite<std::string> first("one");
    CopyOnWrite<std::string> second = first;
    second.edit() += " more";
    EXPECT_EQ(*first, "one");
    EXPECT_EQ(*second, "one more");
}

}  // namespace
}  // namespace libdoctor
