#include "cli/commands.h"
#include "cli/terminal.h"
#include "report/formats.h"
#include "report/json.h"
#include "system/disk_tree.h"

namespace libdoctor {

int status_of(const Report& report, const Arguments& arguments) {
    for (const Severity severity : {Severity::error, Severity::warning})
        if (arguments.fail_on && severity >= *arguments.fail_on && count_findings(report, severity) > 0)
            return status_findings;
    return status_clean;
}

int deliver(Report& report, const Arguments& arguments, TextRenderer as_text) {
    report.fail_on = arguments.fail_on;
    if (arguments.settings.root.empty()) report.working_directory = open_disk()->working_directory();
    switch (arguments.format) {
        case Format::text: print(as_text(report, arguments.text)); break;
        case Format::json: print(render_json(report)); break;
        case Format::sarif: print(render_sarif(report)); break;
        case Format::junit: print(render_junit(report)); break;
        case Format::github: print(render_github(report)); break;
        case Format::html: print(render_html(report)); break;
        case Format::dot: print(render_dot(report)); break;
        case Format::jsonl:
            for (const TargetReport& target : report.targets) print(render_json_line(target));
    }
    return status_of(report, arguments);
}

}  // namespace libdoctor
