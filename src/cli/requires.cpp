#include "cli/commands.h"
#include "cli/terminal.h"
#include "jobs/ship/requirements.h"
#include "report/json.h"

namespace libdoctor {

int run_requires(const Arguments& arguments) {
    const bool is_json = wants_json(arguments, "requires");
    const ReleaseSurvey found = survey(arguments.targets, arguments.settings);
    const Requirements requirements = requirements_of(found);
    print(is_json ? render_json(found.report, requirements)
                  : render_requirements(found.report, requirements, arguments.text),
          arguments.format);
    return arguments.fail_on && std::ranges::any_of(found.report.targets, is_unread) ? status_findings : status_clean;
}

}  // namespace libdoctor
