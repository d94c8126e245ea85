#include "jobs/fix/fix.h"

#include <algorithm>

#include "cli/commands.h"
#include "report/text.h"

namespace libdoctor {

int run_fix(const Arguments& arguments) {
    Report report = fix_target(arguments.targets.at(0), arguments.settings, arguments.fix);
    const int status = deliver(report, arguments, render_fix);
    const auto was_left = [](const TargetReport& target) {
        return target.mending && !target.mending->obstacle.empty();
    };
    return std::ranges::any_of(report.targets, was_left) ? status_findings : status;
}

}  // namespace libdoctor
