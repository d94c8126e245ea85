#pragma once

#include "diagnose/core/draft.h"
#include "diagnose/nearby/nearby_files.h"

namespace libdoctor {

struct ShadowedCopy {
    std::string path;
    BinaryPointer binary;
};

using CopyTest = std::function<bool(const Binary&)>;

/// The nearest other copy of a loaded library that passes the test.
std::optional<ShadowedCopy> find_shadowed_copy(const Context& context, const NearbyResults& survey, ObjectId library,
                                               const CopyTest& is_better);

/// Writes the cause "shadowed" into the draft, with the setting that made the better copy lose.
void blame_shadowing(Draft& draft, const Context& context, ObjectId needy, ObjectId library, const std::string& better);

}  // namespace libdoctor
