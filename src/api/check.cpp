#include "libdoctor/check.h"

#include "jobs/check/check.h"
#include "support/task_group.h"

namespace libdoctor {
void check(const std::vector<std::string>& targets, const Settings& settings, const Listener& listener) {
    const ThreadPool pool(thread_count(settings.jobs), move_to_other_processor);
    Session session(settings);
    check(targets, session, listener);
}

Report check(const std::vector<std::string>& targets, const Settings& settings) {
    Report report;
    check(targets, settings,
          {.on_target = [&](TargetReport target) { report.targets.push_back(std::move(target)); },
           .on_not_checked = [&](NotChecked file) { report.not_checked.push_back(std::move(file)); }});
    return report;
}

}  // namespace libdoctor
