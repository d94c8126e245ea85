#include <fcntl.h>

#include <csignal>

#include <fmt/format.h>

#include "cli/commands.h"
#include "cli/outputs.h"
#include "cli/terminal.h"
#include "jobs/run/watch.h"
#include "libdoctor/error.h"
#include "report/json.h"
#include "report/text.h"
#include "system/command.h"
#include "system/descriptor.h"
#include "system/result.h"
#include "system/streams.h"

namespace libdoctor {

int run_command(const Arguments& arguments) {
    // A long run should not end in finding that its report has nowhere to go.
    require_room_for_report(arguments);
    const bool has_file = !arguments.report_path.empty();
    const Descriptor file(
        has_file ? ::open(arguments.report_path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666) : -1);
    if (has_file && !file) throw Error(fmt::format("cannot write {}: {}", arguments.report_path, error_text(errno)));

    Report report = watch(arguments.targets, arguments.settings);
    const RunReport run = report.run.value_or(RunReport());
    survive_failed_writes();
    if (has_file) {
        Arguments for_file = arguments;
        for_file.text.color = false;
        if (!arguments.has_format) for_file.format = Format::json;
        print(render(report, for_file, render_run), file.number());
    }
    // The command's status stands, even if nobody reads stderr any more.
    static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
    write_all(STDERR_FILENO, has_file ? render_run(report, arguments.text) : render(report, arguments, render_run));
    if (run.signal != 0) die_of(run.signal);
    return run.status != 0 ? run.status : status_of(report, arguments);
}

}  // namespace libdoctor
