#pragma once

#include "diagnose/draft.h"

namespace libdoctor {

/// The warnings and notes: what loads, and may then misbehave. Where the target does not load, its bindings are
/// incomplete, and only the rules that do without them are run.
Drafts find_hazards(const Inquiry& inquiry, bool has_errors);

}  // namespace libdoctor
