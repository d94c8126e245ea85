#include "cli/commands.h"
#include "mend/mend.h"
#include "report/text.h"

namespace libdoctor {

int run_fix(const Arguments& arguments) {
    Report report{{mend(arguments.targets.at(0), arguments.settings, arguments.mend)}};
    const int status = deliver(report, arguments, render_mending);
    const std::optional<Mending>& mending = report.targets[0].mending;
    return mending && !mending->obstacle.empty() ? status_findings : status;
}

}  // namespace libdoctor
