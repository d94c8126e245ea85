#pragma once

#include "jobs/check/import_plan.h"
#include "judge/session.h"
#include "libdoctor/check.h"

namespace libdoctor {

/// The host, or else the Python that the environment leads to. Empty if there is none.
std::string active_python(const Settings& settings, const Sysroot& sysroot);

/// One for each language that has a package of this name.
std::vector<ImportPlan> plan_imports(Session& session, const std::string& name);

/// What the records show comes first, and then the files that fail.
void check_import(Session& session, const std::string& name, const ImportPlan& plan, const Listener& listener);

/// For `--import NAME`, where a missing package is a finding. Throws Error if there is no interpreter at all.
void check_import(Session& session, const std::string& name, const Listener& listener);

}  // namespace libdoctor
