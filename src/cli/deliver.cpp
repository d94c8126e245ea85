#include "cli/commands.h"
#include "cli/terminal.h"
#include "report/json.h"

namespace libdoctor {

int deliver(const Report& report, const Arguments& arguments, TextRenderer as_text) {
    print(arguments.format == Format::json ? render_json(report) : as_text(report, arguments.text));
    for (const Severity severity : {Severity::error, Severity::warning})
        if (arguments.fail_on && severity >= *arguments.fail_on && count_findings(report, severity) > 0)
            return status_findings;
    return status_clean;
}

}  // namespace libdoctor
