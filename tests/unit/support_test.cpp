#include <atomic>
#include <stdexcept>

#include <gtest/gtest.h>

#include "support/copy_on_write.h"
#include "support/escape.h"
#include "support/memo.h"
#include "support/parallel.h"
#include "support/paths.h"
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

TEST(Backlog, GoesOnAfterATaskThatThrows) {
    std::atomic<int> done = 0;
    {
        Backlog backlog(3);
        backlog.add([] { throw std::runtime_error("lost"); }, 2);
        for (int i = 0; i < 100; ++i) backlog.add([&] { ++done; }, 2);
    }
    EXPECT_EQ(done, 100);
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
