#include "cli/commands.h"
#include "jobs/env/variables.h"
#include "jobs/run/running_process.h"
#include "report/text.h"

namespace libdoctor {

int run_env(const Arguments& arguments) {
    Report report;
    Session session(arguments.settings);
    for (const std::string& word : arguments.targets) report.targets.push_back(examine_variables(word, session));
    if (arguments.pid != 0) report.targets.push_back(examine_process(arguments.pid, arguments.settings, true));
    return deliver(report, arguments, render_variables);
}

}  // namespace libdoctor
