#pragma once

#include "format/pair_memo.h"
#include "support/memo.h"

namespace libdoctor {

/// How the bindings of one object sort out, in terms that hold in any process where it binds alike.
struct SortedBindings {
    static constexpr uint32_t itself = UINT32_MAX;

    struct Captured {
        uint32_t reference;
        uint32_t loser;  ///< Among its own libraries, or `itself`.
    };

    // These are positions among its references.
    std::vector<Captured> interposed_symbols;
    std::vector<uint32_t> borrowed_symbols;
    std::vector<uint32_t> imports;  ///< One for each library that it imports from.
};

/// What two objects both define, leaving out the harmless kinds.
struct SharedNames {
    std::vector<std::string_view> mixable;  ///< A reference to one's can land in the other.
    size_t parted_by_versions = 0;
    size_t smaller_size = 0;  ///< How many such names the object with fewer has in all.
};

/// What the hazards' rules have found out about libraries that load in many processes. Safe from several threads.
struct HazardMemo {
    struct Comparison {
        SharedNames shared;
        std::array<FilePointer, 2> files;  ///< The names lie in these.
    };

    // By a digest of all that they depend on:
    Memo<uint64_t, SortedBindings> by_bindings;
    Memo<uint64_t, Comparison> comparisons;
    Memo<uint64_t, bool> same_code;

    Memo<FileId, bool, FileId::Hash> stubs;
    PairMemo<bool> twins;
};

}  // namespace libdoctor
