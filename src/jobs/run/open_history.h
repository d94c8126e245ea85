#pragma once

#include <vector>

#include "format/text/trace_log.h"
#include "judge/examiner.h"

namespace libdoctor {

/// A dlopen that failed, with all that was open at the time.
struct FailedOpen {
    Launch launch;
    Call call;
    bool was_error_read = false;
    bool ended_well = false;  ///< Its process exited with 0, or went on to another program.
    size_t opened_later = 0;  ///< How many other libraries the program went on to open.
};

struct History {
    std::vector<TargetReport> loaded;
    std::vector<FailedOpen> failed;  ///< Each once.
};

/// Works out which of an image's calls succeeded, and what was open at each. `start` opens nothing yet.
History follow_opens(Loader& loader, Examiner& examiner, const Launch& start, const TracedImage& image);

}  // namespace libdoctor
