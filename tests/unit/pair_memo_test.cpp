#include "format/pair_memo.h"

#include <array>
#include <latch>

#include <gtest/gtest.h>

#include "support/parallel.h"
#include "support/task_group.h"

namespace libdoctor {
namespace {

class PairMemoTest : public testing::Test {
protected:
    PairMemoTest() {
        for (uint32_t i = 0; i < files_.size(); ++i) {
            files_.at(i).serial = 1000 - (7 * i);
            others_.push_back(&files_.at(i));
        }
    }

    /// The first file has to do with those whose serial is even.
    std::vector<uint32_t> ask(const std::function<void(uint32_t)>& on_work) const {
        const auto relate = [&](const OpenedFile& other) {
            on_work(other.serial);
            return other.serial % 2 == 0 ? std::optional(other.serial) : std::nullopt;
        };
        std::vector<uint32_t> values;
        for (const auto& partner : memo_.partners_of(files_[0], others_, relate)) {
            EXPECT_EQ(others_[partner.position]->serial, *partner.value);
            values.push_back(*partner.value);
        }
        return values;
    }

    static std::vector<uint32_t> even_serials() { return {1000, 986, 972}; }

private:
    std::array<OpenedFile, 5> files_;
    std::vector<const OpenedFile*> others_;
    PairMemo<uint32_t> memo_;
};

TEST_F(PairMemoTest, WorksEachPairOutOnce) {
    int pairs = 0;
    for (int round = 0; round < 2; ++round) EXPECT_EQ(ask([&](uint32_t) { ++pairs; }), even_serials());
    EXPECT_EQ(pairs, 5);
}

TEST_F(PairMemoTest, GivesAWholeAnswerWhileAnotherThreadIsAtWork) {
    std::latch has_begun(1);
    std::latch has_answer(1);
    const ThreadPool pool(2);
    for_each_in_parallel(2, 1, [&](size_t role) {
        if (role == 0) {
            const auto linger = [&](uint32_t) {
                has_begun.count_down();
                has_answer.wait();
            };
            EXPECT_EQ(ask(linger), even_serials());
            return;
        }
        has_begun.wait();
        std::vector<uint32_t> order;
        EXPECT_EQ(ask([&](uint32_t serial) { order.push_back(serial); }), even_serials());
        has_answer.count_down();
        EXPECT_EQ(order, (std::vector<uint32_t>{993, 986, 979, 972, 1000}));
    });
}

TEST_F(PairMemoTest, TriesAPairAgainAfterAnException) {
    EXPECT_THROW(ask([](uint32_t) { throw std::length_error("too long"); }), std::length_error);
    EXPECT_EQ(ask([](uint32_t) {}), even_serials());
}

}  // namespace
}  // namespace libdoctor
