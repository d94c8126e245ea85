#include "cli/commands.h"
#include "mend/mend.h"
#include "report/text.h"

namespace libdoctor {

int run_fix(const Arguments& arguments) {
    const TargetReport target = mend(arguments.targets.at(0), arguments.settings, arguments.mend);
    const int status = deliver({{target}}, arguments, render_mending);
    return target.mending && !target.mending->obstacle.empty() ? status_findings : status;
}

}  // namespace libdoctor
