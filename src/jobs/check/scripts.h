#pragma once

#include "jobs/check/import_plan.h"

namespace libdoctor {

/// What the imports of a script for Python or Node.js would load. Nothing for any other file, and for a script whose #!
/// line fails.
std::optional<ImportPlan> plan_script(Session& session, const std::string& word);

}  // namespace libdoctor
