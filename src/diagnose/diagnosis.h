#pragma once

#include "diagnose/core/draft.h"
#include "diagnose/core/outcome.h"
#include "diagnose/search/opened_by_name.h"

namespace libdoctor {

/// Runs the rules. One root cause gives one draft: what merely follows from it is folded in.
Diagnosis diagnose(const Context& context);

}  // namespace libdoctor
