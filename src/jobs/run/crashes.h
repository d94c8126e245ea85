#pragma once

#include "format/text/trace_log.h"
#include "judge/session.h"

namespace libdoctor {

/// Names the library in which each process died, as far as that says anything.
std::vector<TargetReport> crash_reports(const TraceLog& log, Session& session);

}  // namespace libdoctor
