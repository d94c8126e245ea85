#pragma once

#include <string>
#include <vector>

#include "format/text/trace_log.h"
#include "jobs/run/unwatched.h"
#include "judge/session.h"
#include "libdoctor/report.h"

namespace libdoctor {

/// Adds what the log shows to a report that has the command's own program. `shim` is as it was preloaded.
void add_trace_findings(Report& report, const TraceLog& log, Session& session, const std::string& shim,
                        bool command_failed, Unwatched& unwatched);

}  // namespace libdoctor
