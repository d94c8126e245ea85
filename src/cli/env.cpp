#include "cli/commands.h"
#include "diagnose/examiner.h"
#include "diagnose/variables.h"
#include "report/text.h"
#include "trace/live.h"

namespace libdoctor {

int run_env(const Arguments& arguments) {
    Report report;
    Examiner examiner(arguments.settings);
    for (const std::string& word : arguments.targets) {
        const Loaded loaded = examiner.load(examiner.resolve(word));
        TargetReport& target = report.targets.emplace_back(examiner.judge(loaded).report);
        add_variables(target, *loaded.target.launch.files, examiner.loader().store(), arguments.settings.environment);
    }
    if (arguments.pid != 0) report.targets.push_back(examine_process(arguments.pid, arguments.settings, true));
    return deliver(report, arguments, render_variables);
}

}  // namespace libdoctor
