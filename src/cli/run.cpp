

#include <fmt/format.h>

#include "cli/commands.h"
#include "cli/outputs.h"
#include "jobs/run/report_output.h"
#include "jobs/run/watch.h"
#include "report/text.h"
#include "system/streams.h"

namespace libdoctor {

int run_command(const Arguments& arguments) {
    // A long run should not end in finding that its report has nowhere to go.
    require_room_for_report(arguments);
    const bool has_file = !arguments.report_path.empty();
    const ReportOutput output(arguments.report_path);
    Report report = watch(arguments.targets, arguments.settings);
    const RunReport run = report.run.value_or(RunReport());
    survive_failed_writes();
    if (has_file) {
        Arguments for_file = arguments;
        for_file.text.color = false;
        if (!arguments.has_format) for_file.format = Format::json;
        output.write_file(render(report, for_file, render_run));
    }
    ReportOutput::finish(has_file ? render_run(report, arguments.text) : render(report, arguments, render_run), run);
    return run.status != 0 ? run.status : status_of(report, arguments);
}

}  // namespace libdoctor
