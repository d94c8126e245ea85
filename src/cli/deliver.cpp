#include "cli/commands.h"
#include "cli/terminal.h"
#include "jobs/checkup/checkup.h"
#include "libdoctor/error.h"
#include "report/formats.h"
#include "report/json.h"
#include "system/disk_tree.h"

namespace libdoctor {

bool wants_json(const Arguments& arguments, std::string_view command) {
    if (arguments.format != Format::text && arguments.format != Format::json)
        throw Error(std::string(command) + " prints only text or json");
    return arguments.format == Format::json;
}

int status_of(const Report& report, const Arguments& arguments) {
    for (const Severity severity : {Severity::error, Severity::warning})
        if (arguments.fail_on && severity >= *arguments.fail_on && count_findings(report, severity) > 0)
            return status_findings;
    return status_clean;
}

std::string render(Report& report, const Arguments& arguments, TextRenderer as_text) {
    report.fail_on = arguments.fail_on;
    if (arguments.settings.root.empty()) report.working_directory = open_disk()->working_directory();
    switch (arguments.format) {
        case Format::text: {
            TextOptions options = arguments.text;
            options.directory = report.working_directory;
            return as_text(report, options);
        }
        case Format::json: return render_json(report);
        case Format::sarif: return render_sarif(report);
        case Format::junit: return render_junit(report);
        case Format::github: return render_github(report);
        case Format::html: return render_html(report);
        case Format::dot: return render_dot(report);
        case Format::markdown:
            return render_markdown(report, as_text(report, {.verbose = arguments.text.verbose}),
                                   describe_system(arguments.settings),
                                   {std::string(value_of(this_environment(), "HOME")), this_machine().name});
        case Format::jsonl: break;
    }
    std::string lines;
    for (const TargetReport& target : report.targets) lines += render_json_line(target);
    return lines;
}

int deliver(Report& report, const Arguments& arguments, TextRenderer as_text) {
    std::string text = render(report, arguments, as_text);
    arguments.settings.rank.empty() ? print(std::move(text), arguments.format) : print_in_turn(text);
    return status_of(report, arguments);
}

}  // namespace libdoctor
