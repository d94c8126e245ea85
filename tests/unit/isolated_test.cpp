#include "system/isolated.h"

#include <sys/eventfd.h>
#include <unistd.h>

#include <gtest/gtest.h>

#include "system/descriptor.h"

namespace libdoctor {
namespace {

/// Only the first child to ask gets true.
bool takes(const Descriptor& token) {
    eventfd_t count = 0;
    return ::eventfd_read(token.number(), &count) == 0;
}

TEST(Isolated, AChildThatWaitsForEverIsReplaced) {
    const Descriptor token(::eventfd(1, EFD_NONBLOCK));
    Isolated work([&](std::string_view input) {
        if (takes(token)) ::pause();
        return std::string(input);
    });
    EXPECT_EQ(work.call("healthy"), "healthy");
}

TEST(Isolated, AChildThatDiesIsBlamedOnItsInput) {
    const Descriptor token(::eventfd(1, EFD_NONBLOCK));
    Isolated work([&](std::string_view input) {
        if (takes(token)) ::_exit(1);
        return std::string(input);
    });
    EXPECT_EQ(work.call("damaged"), std::nullopt);
    EXPECT_EQ(work.call("healthy"), "healthy");
}

}  // namespace
}  // namespace libdoctor
