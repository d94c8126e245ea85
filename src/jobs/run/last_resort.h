#pragma once

#include "format/text/trace_log.h"
#include "judge/session.h"

namespace libdoctor {

/// For a command that failed though no load did. It adds damage in a package that the command touched, an entry point
/// that dlsym missed, a native file that a host looked for in vain, and the place of a crash.
void look_beyond_loading(Report& report, const TraceLog& log, Session& session);

}  // namespace libdoctor
