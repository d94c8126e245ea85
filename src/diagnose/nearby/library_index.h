#pragma once

#include <atomic>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "format/binary.h"
#include "support/hash_index.h"
#include "support/memo.h"

namespace libdoctor {

struct Context;

/// The libraries and static archives of one place. It builds an index for each sort of question, so that a tree full of
/// broken files does not read its neighbours once for each. Answers are positions among the paths, in order. Safe from
/// several threads.
class LibraryIndex {
public:
    static constexpr size_t most_libraries_read = 10'000;

    explicit LibraryIndex(std::vector<std::string> paths) : paths_(std::move(paths)) {}

    const std::vector<std::string>& paths() const { return paths_; }

    /// By the file's name, in any letter case.
    std::vector<uint32_t> starting_with(std::string_view start) const;

    // These two may name more than have any of the symbols, but each file by its first path only.
    std::vector<uint32_t> libraries_with(const Context& context, std::span<const SymbolName> symbols) const;
    std::vector<uint32_t> archives_with(const Context& context, std::span<const SymbolName> symbols) const;

    bool has_unread_libraries(const Context& context) const { return libraries(context).size() > most_libraries_read; }

private:
    static constexpr size_t effort_of_the_index = 1000;

    const std::vector<uint32_t>& libraries(const Context& context) const;
    const std::vector<uint32_t>& archives(const Context& context) const;
    HashIndex index_libraries(const Context& context) const;

    std::vector<std::string> paths_;
    Lazy<std::vector<std::pair<std::string, uint32_t>>> by_name_;
    Lazy<std::vector<uint32_t>> libraries_;
    mutable std::atomic<size_t> effort_ = 0;  ///< In lookups for each library.

    Memo<std::string, HashIndex> by_export_;  ///< By architecture.
    Lazy<std::vector<uint32_t>> archives_;
    mutable std::atomic<unsigned> questions_on_archives_ = 0;
    Lazy<HashIndex> by_member_symbol_;
};

}  // namespace libdoctor
