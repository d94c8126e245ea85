#include "libdoctor/check.h"

#include "cli/commands.h"
#include "cli/implied_command.h"
#include "cli/outputs.h"
#include "cli/terminal.h"
#include "findings/kinds.h"
#include "findings/not_checked.h"
#include "jobs/check/check.h"
#include "jobs/checkup/checkup.h"
#include "jobs/gate/gate.h"
#include "jobs/run/running_process.h"
#include "report/json.h"
#include "report/text.h"
#include "system/replace_file.h"

namespace libdoctor {
namespace {

[[noreturn]] void check_and_leave(const Arguments& arguments, TextRenderer as_text) {
    require_room_for_baseline(arguments);
    Gate gate(arguments.targets, arguments.settings, arguments.ignores, arguments.baseline,
              !arguments.new_baseline.empty());
    Report report;
    Progress progress;
    const bool streams = arguments.format == Format::jsonl && arguments.settings.rank.empty();
    const auto take = [&](TargetReport target) {
        gate.filter(target);
        // After the gate, so that one more missing library is still a new finding.
        merge_absent_libraries(target);
        if (streams) print(render_json_line(target), Format::jsonl);
        report.targets.push_back(std::move(target));
    };
    const auto count = [&](size_t done, size_t total) {
        report.targets.reserve(total);
        progress.show(done, total);
    };

    const bool is_brief =
        arguments.command == Command::check && arguments.format == Format::text && !arguments.text.verbose;
    Session session(arguments.settings, {.is_brief = is_brief});
    const Listener listener{take, count, [&](NotChecked file) { report.not_checked.push_back(std::move(file)); }};
    if (arguments.is_command_implied) reject_if_command_with_arguments(arguments.targets, session);
    if (as_text == render_checkup)
        report.checkup = checkup(session, listener);
    else
        check(arguments.targets, session, listener);
    if (arguments.pid != 0) take(examine_process(arguments.pid, arguments.settings));
    progress.clear();
    report.stale_baseline_entries = gate.stale_entries(report.not_checked);

    if (!arguments.new_baseline.empty()) write_file(arguments.new_baseline, gate.new_baseline());
    if (arguments.format == Format::jsonl)
        for (const std::string& entry : report.stale_baseline_entries) complain("no longer occurs: " + entry);
    if (!report.not_checked.empty() && arguments.format != Format::text && arguments.format != Format::json)
        complain("not checked: " + describe_not_checked(report.not_checked));
    const int status = streams ? status_of(report, arguments) : deliver(report, arguments, as_text);
    if (!arguments.maybe_meant.empty() &&
        std::ranges::count(report.targets, TargetKind::missing, &TargetReport::kind) > 0)
        complain("if you meant the command, it goes first: libdoctor " + arguments.maybe_meant + " ...");
    if (!arguments.new_baseline.empty()) complain("wrote the baseline " + arguments.new_baseline);

    // Unmapping each file and freeing each string would take a tenth of the whole time.
    std::_Exit(arguments.new_baseline.empty() ? status : status_clean);
}

}  // namespace

int run_check(const Arguments& arguments) {
    if (const std::optional<std::string> message = message_in(arguments)) return explain_text(*message, arguments);
    const Settings& settings = arguments.settings;
    const bool has_targets =
        !arguments.targets.empty() || !settings.imports.empty() || !settings.destdirs.empty() || arguments.pid != 0;
    check_and_leave(arguments, has_targets ? render_text : render_checkup);
}
int run_tree(const Arguments& arguments) { check_and_leave(arguments, render_tree); }

}  // namespace libdoctor
