#include "format/static_archive.h"

#include <ranges>

#include <fmt/format.h>
#include <gtest/gtest.h>

namespace libdoctor {
namespace {

/// Only the index, with no members behind it.
std::string archive_listing(const std::vector<std::string>& names, size_t claimed_count) {
    std::string index;
    for (const unsigned shift : {24U, 16U, 8U, 0U}) index += static_cast<char>(claimed_count >> shift);
    index.append(4 * claimed_count, '\0');
    for (const std::string& name : names) index.append(name).push_back('\0');
    return fmt::format("!<arch>\n{:<48}{:<10}`\n{}", "/", index.size(), index);
}

TEST(ArchiveIndex, HasEachNameOnceWhereverAPieceEnds) {
    constexpr size_t piece = 1U << 20U;
    for (const size_t length : {piece - 3, piece - 2, piece - 1, piece, piece + 1, (2 * piece) + 1}) {
        const std::vector<std::string> names{std::string(length, 'x'), "a", "bc", "last"};
        const std::string archive = archive_listing(names, names.size());
        EXPECT_TRUE(std::ranges::equal(archive_symbols(archive), names)) << length;
        const ArchiveHashes pieces = archive_symbol_hashes(archive);
        EXPECT_TRUE(std::ranges::equal(std::views::join(pieces), names, {}, {}, hash_in_archive)) << length;
    }
}

TEST(ArchiveIndex, EndsWhereItsHeaderSays) {
    const std::string archive = archive_listing({"one", "two"}, 2);
    EXPECT_EQ(archive_index_end(archive.substr(0, archive_header_size)), archive.size());
    EXPECT_EQ(archive_index_end(archive.substr(0, archive_header_size - 1)), 0);
}

TEST(ArchiveIndex, ListsNothingIfItIsCutShortOrLacksNames) {
    const std::string archive = archive_listing({"one", "two"}, 2);
    for (size_t size = 0; size < archive.size(); ++size) {
        EXPECT_TRUE(archive_symbols(archive.substr(0, size)).empty()) << size;
        EXPECT_TRUE(archive_symbol_hashes(archive.substr(0, size)).empty()) << size;
    }
    EXPECT_TRUE(archive_symbols(archive_listing({"one", "two"}, 3)).empty());
}

}  // namespace
}  // namespace libdoctor
