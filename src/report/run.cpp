#include <fmt/format.h>

#include "report/text.h"
#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {
namespace {

void write_limits(Page& page, const RunReport& run) {
    const auto write_item = [&](std::string_view label, std::string_view text) {
        page.pad_to(2).write(label, Ink::strong).flow(text, 4).end_line();
    };
    write_item(run.unwatched.empty() ? "Checked:" : "Checked, in the processes that were watched:",
               "every library that was loaded, the native files of the packages that were used, and known conflicts "
               "between runtimes, hosts and CUDA.");
    write_item("Not checked:",
               "bugs in the program, types or functions that changed but kept their names, and libraries that libc "
               "opens itself. If the command printed an error, pass it to libdoctor explain.");
}

}  // namespace

std::string render_run(const Report& report, const TextOptions& options) {
    Page page(options);
    const RunReport run = report.run.value_or(RunReport{{""}});
    const bool is_clean = count_findings(report, Severity::error) + count_findings(report, Severity::warning) == 0;
    if (is_clean && options.quiet && run.unwatched.empty()) return {};

    const std::string ending =
        run.signal != 0 ? "was killed by " + run.signal_name : fmt::format("exited with status {}", run.status);
    page.write("libdoctor: ", Ink::strong).write(fmt::format("{} {}.", run.command[0], ending));
    if (run.processes > 0)
        page.write(fmt::format(" {} in {} {} watched.", counted(run.calls, "dlopen call"),
                               run.processes == 1 ? "1 process" : fmt::format("{} processes", run.processes),
                               run.calls == 1 ? "was" : "were"));
    page.end_line();
    std::vector<std::string> probes;
    for (const TargetReport& target : report.targets)
        if (target.call && target.call->failed) add_once(probes, base_name(target.target));
    if (is_clean && run.processes > 0) {
        if (run.unwatched.empty() && run.status != 0)
            page.write("unknown: ", Ink::caution).write("the command failed, but no loading problem was found.");
        else if (run.unwatched.empty())
            page.write("ok: ", Ink::good).write("no loading problem occurred.");
        else
            page.write("unknown: ", Ink::caution)
                .write("no loading problem occurred in the processes that could be watched.");
        if (!probes.empty())
            page.flow(fmt::format("It continued without {}{}.", listed(probes),
                                  options.verbose ? "" : " (use -v for details)"),
                      4);
        page.end_line();
        if (run.status != 0) write_limits(page, run);
    }
    for (const TargetReport& target : report.targets) write_remarks(page, target);
    write_shared_findings(page, report);
    write_summary(page, report);
    return page.take();
}

}  // namespace libdoctor
