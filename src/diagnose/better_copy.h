#pragma once

#include "diagnose/draft.h"

namespace libdoctor {

struct BetterCopy {
    std::string path;
    BinaryPointer binary;
};

using CopyTest = std::function<bool(const Binary&)>;

/// The nearest other copy of a loaded library that passes the test.
std::optional<BetterCopy> find_better_copy(const Inquiry& inquiry, const Survey& survey, ObjectId library,
                                           const CopyTest& is_better);

/// Writes the cause "shadowed" into the draft, with the setting that made the better copy lose.
void blame_shadowing(Draft& draft, const Inquiry& inquiry, ObjectId needy, ObjectId library, const std::string& better);

}  // namespace libdoctor
