#pragma once

#include "format/text/trace_log.h"
#include "judge/session.h"

namespace libdoctor {

/// For a command that failed though no load did: an entry point that dlsym missed, damage in a package that it
/// touched, and a native file that its host looked for in vain.
std::vector<TargetReport> causes_outside_loading(const Report& report, const TraceLog& log, Session& session);

}  // namespace libdoctor
