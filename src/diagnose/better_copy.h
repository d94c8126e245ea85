#pragma once

#include "diagnose/draft.h"

namespace libdoctor {

using CopyTest = std::function<bool(const OpenedFile&)>;

/// Looks for another copy of the loaded `library` that would satisfy `needy`. If there is one, it writes the cause
/// "shadowed" into the draft, with the setting that made the good copy lose, and returns true.
bool blame_shadowing(Draft& draft, const Inquiry& inquiry, ObjectId needy, ObjectId library, const CopyTest& is_better);

}  // namespace libdoctor
