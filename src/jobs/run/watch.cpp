#include "jobs/run/watch.h"

#include <set>

#include <fmt/format.h>

#include "format/text/trace_records.h"
#include "jobs/run/kept_files.h"
#include "jobs/run/last_resort.h"
#include "jobs/run/suspects.h"
#include "jobs/run/trace_findings.h"
#include "judge/session.h"
#include "libdoctor/error.h"
#include "support/paths.h"
#include "support/secrets.h"
#include "support/text.h"
#include "system/disk_tree.h"
#include "system/linux/command.h"
#include "system/linux/processes.h"
#include "system/linux/request_server.h"
#include "system/linux/temporary_directory.h"
#include "system/module.h"

namespace libdoctor {
namespace {

/// The shim's path in a form that LD_PRELOAD can hold.
std::string preloadable_shim(TemporaryDirectory& scratch) {
    const auto fits = [](const std::string& path) { return path.find_first_of(" \t\n:$") == std::string::npos; };
    std::string shim = module_path("shim", "watching a command");
    if (!fits(shim)) shim = scratch.add_link(std::string(base_name(shim)), shim);
    if (!fits(shim)) throw Error("LD_PRELOAD cannot contain a path with a space or colon. Set TMPDIR to one without");
    return shim;
}

void append_to(std::string& list, std::string_view entry) { list.append(list.empty() ? "" : ":").append(entry); }

Environment watched_environment(Environment environment, const Process& process, const std::string& shim,
                                const std::string& log) {
    // The loader of another architecture would complain of the shim.
    if (!suits_shim(process)) return environment;
    append_to(environment["LD_PRELOAD"], shim);
    environment[trace_variable] = log;
    // The shim asks this of AddressSanitizer too, but a program's own options would win.
    if (!process.objects.empty() &&
        process[main_program].binary->has_export(std::string_view("__asan_default_options")))
        append_to(environment["ASAN_OPTIONS"], "verify_asan_link_order=0");
    return environment;
}

struct Traced {
    Ending ending;
    std::string shim;
    MappedFile log;
    std::vector<std::string> survivors;
};

Traced run_with_shim(const std::string& path, const std::vector<std::string>& command, const Settings& settings,
                     const Process& process, KeptFiles& kept) {
    const auto disk = open_disk();
    TemporaryDirectory scratch(disk->absolute(scratch_directory(settings)));
    const std::string shim = preloadable_shim(scratch);
    const std::string log = scratch.add_shared_file();
    const RequestServer keeper(join_path(scratch.path(), keeper_name),
                               [&](std::string_view request) { kept.keep(request); });
    const Ending ending = run_to_end(path, command, watched_environment(settings.environment, process, shim, log));
    return {ending, shim, disk->map(log).or_empty(), programs_started_with(fmt::format("{}={}", trace_variable, log))};
}

/// In the order of their first starts. A static program and a script leave no record of their own.
std::vector<std::string> programs_started(const std::string& first, const TraceLog& log) {
    const auto disk = open_disk();
    std::vector<std::string> programs;
    std::set<std::string> seen;
    const auto add = [&](const std::string& path) {
        if (disk->is_file(path) && !matches_any(path, "/proc/* /dev/*") && seen.insert(disk->tidy(path)).second)
            programs.push_back(disk->tidy(path));
    };
    add(first);
    for (const auto& [exec, count] : log.execs)
        if (exec.searches_path && !has_slash(exec.name))
            add(find_on_path(*disk, exec.environment, exec.name));
        else if (exec.existed)
            add(join_path(exec.directory, exec.name));
    std::set<std::string> real;
    for (const std::string& path : programs) real.insert(disk->resolved(path));
    for (const TracedImage& image : log.images)
        if (!real.contains(image.program)) add(image.program);
    return programs;
}

std::vector<std::string> command_to_show(const std::vector<std::string>& command, const TraceLog& log) {
    const auto disk = open_disk();
    return with_values_masked(command, [&](const std::string& word) {
        const auto is_started = [&](const auto& exec) { return base_name(exec.first.name) == word; };
        return (&word == command.data() && !has_part(word, "=")) || disk->status(word) ||
               std::ranges::any_of(log.execs, is_started);
    });
}

Report unknown_command(const std::vector<std::string>& command) {
    const Finding finding{
        .code = Code::library_not_found,
        .cause = Cause::absent,
        .file = command[0],
        .message = fmt::format("There is no command {} on PATH", command[0]),
        .fixes = {{FixKind::command, has_part(command[0], "=")
                                         ? "To set a variable, put env before it"
                                         : "For a program in this directory, put ./ before its name"}}};
    return {.targets =
                {{.target = command[0], .kind = TargetKind::missing, .verdict = Verdict::fails, .findings = {finding}}},
            .run = RunReport{command, 127}};
}

}  // namespace

Report watch(const std::vector<std::string>& command, const Settings& settings) {
    const std::string path =
        has_slash(command.at(0)) ? command[0] : find_on_path(*open_disk(), settings.environment, command[0]);
    if (path.empty() || (has_part(path, "=") && !open_disk()->status(path)))
        return unknown_command(command_to_show(command, {}));

    Session session(settings);
    Loaded program;
    Report report{{session.boundary.judge(path, [&] {
        program = session.examiner.load(session.resolve(path));
        return session.examiner.judge(program).report;
    })}};
    report.targets[0].target = command[0];

    KeptFiles kept(scratch_directory(settings));
    const auto [ending, shim, bytes, survivors] = run_with_shim(path, command, settings, program.process, kept);
    const TraceLog log = read_trace_log(bytes.bytes());

    TargetReport& first = report.targets[0];
    const std::string obstacle = obstacle_to_watching(program.process);
    // A script without a #! line is run by the shell.
    if (!log.images.empty() && program.process.start == Start::refused)
        first = {.target = command[0], .path = first.path, .kind = TargetKind::script};
    Unwatched unwatched;
    if (ending.exec_error != 0)
        first.remarks.push_back(
            fmt::format("It could not be started: {}.", std::generic_category().message(ending.exec_error)));
    else if (!obstacle.empty() || (log.images.empty() && first.verdict != Verdict::fails))
        unwatched.add(command[0], obstacle.empty() ? "it left no record" : obstacle);
    else if (!log.images.empty())
        unwatched.note_starts(log.images[0].program, 1, "");
    if (log.is_incomplete) unwatched.add(command[0], "the record of the run ends early");
    for (const std::string& survivor : survivors)
        unwatched.add(survivor, "it was still running when the command ended");
    Session afterwards(settings, session.sysroot.with_files(kept.restore()));
    add_trace_findings(report, log, afterwards, shim, ending.status != 0, unwatched);
    kept.mark_findings(report, ending.status != 0);

    RunReport run{command_to_show(command, log), ending.status, ending.signal,
                  ending.signal == 0 ? "" : signal_name(ending.signal), log.processes};
    for (const TracedImage& image : log.images) run.calls += image.opens.size();
    run.programs = programs_started(path, log);
    unwatched.write_into(report, run);
    report.run = std::move(run);
    weigh_by_outcome(report, log, ending.status);
    if (ending.status != 0) look_beyond_loading(report, log, afterwards);
    return report;
}

}  // namespace libdoctor
