#pragma once

#include "diagnose/draft.h"

namespace libdoctor {

/// The warnings and notes: what loads, and may then misbehave. Where the target does not load, its bindings are
/// incomplete, and only the rules that do without them are run.
Drafts find_hazards(const Inquiry& inquiry, bool has_errors);

/// Only those that are about libraries getting in each other's way.
Drafts find_conflicts(const Inquiry& inquiry);
bool is_conflict(const Finding& finding);

}  // namespace libdoctor
