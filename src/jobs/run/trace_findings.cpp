#include "jobs/run/trace_findings.h"

#include <map>
#include <set>

#include <fmt/format.h>

#include "diagnose/files/files.h"
#include "diagnose/fixes/proposals.h"
#include "findings/kinds.h"
#include "format/text/script.h"
#include "format/text/shell_script.h"
#include "format/text/trace_records.h"
#include "jobs/run/failed_opens.h"
#include "jobs/run/open_history.h"
#include "judge/shebang.h"
#include "knowledge/variables.h"
#include "support/paths.h"
#include "support/text.h"
#include "system/layered_tree.h"

namespace libdoctor {
namespace {

/// Whether records hold it, so that a process's own value counts and not the command's.
bool is_traced(const std::string& name) {
    return is_loader_variable(name) ||
           (!name.starts_with("LD_") && contains(traced_variables, name + "=") && name != "PATH");
}

class TraceReader {
public:
    TraceReader(Report& report, Session& session, const std::string& shim, bool command_failed, Unwatched& unwatched)
        : report_(report),
          unwatched_(unwatched),
          session_(session),
          shim_(shim),
          command_failed_(command_failed),
          failures_(session_, command_failed) {
        for (const Finding& finding : report.targets[0].findings) said_.insert(identity_of(finding).in_any_target());
    }

    void read(const TraceLog& log) {
        note_if_script(report_.targets[0].path);
        for (const auto& [exec, count] : log.execs) note_if_script(join_path(exec.directory, exec.name));
        for (const TracedImage& image : log.images)
            if (auto damage = session_.boundary.attempt(image.program, [&] { read_image(image); }))
                add(std::move(*damage));
        for (const auto& [exec, count] : log.execs)
            if (auto damage = session_.boundary.attempt(exec.name, [&] { read_exec(exec, count); }))
                add(std::move(*damage));
    }

private:
    /// A program that was started, and has left no record.
    struct Child {
        bool fails = false;  ///< It cannot start, which is a finding already.
        std::string obstacle;
    };

    /// Programs that differ in nothing else load alike.
    using StartKey = std::tuple<std::string, std::string, Environment>;

    /// The process's own variables for the loader, and the command's for where to look for a fix.
    Launch launch_in(const std::string& directory, const Environment& variables) {
        Launch launch{.files = session_.sysroot.files(), .environment = session_.settings.environment};
        if (is_absolute(directory) && directory != launch.files->working_directory())
            launch.files = std::make_shared<LayeredTree>(launch.files, "/", directory);
        Environment& environment = launch.environment.edit();
        std::erase_if(environment, [](const auto& entry) { return is_traced(entry.first); });
        for (const auto& [name, value] : variables) environment[name] = value;
        remove_from("LD_PRELOAD", shim_)(launch);
        if (value_of(*launch.environment, "LD_PRELOAD").empty()) launch.environment.edit().erase("LD_PRELOAD");
        for (const std::string_view name :
             {launch.platform().library_path_variable, launch.platform().preload_variable})
            if (value_of(*launch.environment, name) != value_of(session_.settings.environment, name))
                launch.set_by.emplace(name, setter_of(name));
        return launch;
    }

    /// The last line that sets the variable in the scripts that were started.
    std::string setter_of(std::string_view variable) const {
        std::string setter = "what starts the program";
        for (const std::string& script : scripts_)
            for (const Assignment& each : assignments_to(*session_.sysroot.files(), script, variable, {}))
                setter = fmt::format("line {} of {}", each.line, script);
        return setter;
    }

    void note_if_script(const std::string& path) {
        constexpr size_t most_scripts = 20;
        const FileTree& files = *session_.sysroot.files();
        if (scripts_.size() < most_scripts && files.is_file(path) && files.read_start(path, 2).or_empty() == "#!")
            add_once(scripts_, files.tidy(path));
    }

    static StartKey start_of(const Launch& launch) {
        Environment variables = *launch.environment;
        std::erase_if(variables, [](const auto& entry) { return !is_traced(entry.first); });
        return {launch.files->resolved(launch.program), launch.files->working_directory(), std::move(variables)};
    }

    void read_image(const TracedImage& image) {
        Launch launch = launch_in(image.directory, image.environment);
        launch.program = image.program;
        unwatched_.note_record(image.program);
        if (image.has_changed_root) unwatched_.add(image.program, "it changed its root directory");
        if (!launch.files->is_file(launch.program)) {
            if (!image.opens.empty()) unwatched_.add(image.program, "its file is gone");
            return;
        }
        const auto [start, is_new] = started_.try_emplace(start_of(launch));
        if (is_new) {
            TargetReport program =
                session_.examiner
                    .judge(session_.examiner.load({image.program, TargetKind::program, image.program, launch}))
                    .report;
            start->second = program.objects;
            std::erase_if(program.findings, [](const Finding& finding) {
                return !comes_after_loading(finding) && !is_unbound_call(finding);
            });
            if (std::ranges::none_of(program.findings, is_unbound_call)) program.verdict = Verdict::loads;
            add(std::move(program));
        }
        History history = follow_opens(session_.loader, session_.examiner, launch, image);
        for (TargetReport& failed : failures_.judge(history, start->second))
            report_.targets.push_back(std::move(failed));
        for (TargetReport& loaded : history.loaded) add(std::move(loaded));
    }

    void read_exec(const TracedExec& exec, size_t count) {
        Launch launch = launch_in(exec.directory, exec.environment);
        const FileTree& files = *launch.files;
        const bool is_searched = exec.searches_path && !has_slash(exec.name);
        const std::string path =
            is_searched ? find_on_path(files, *launch.environment, exec.name) : files.absolute(exec.name);
        if (matches_any(path, "/proc/* /dev/* /memfd:*") || (!exec.existed && !is_searched)) return;
        const bool has_shim =
            has_part(value_of(exec.environment, "LD_PRELOAD"), shim_) && exec.environment.contains(trace_variable);
        const std::string own_environment = has_shim ? "" : "it was started with an environment of its own";
        if (!files.status(path)) {
            if (!is_searched && !has_shim) unwatched_.add(files.tidy(path), own_environment);
            return;
        }
        // Shells try each directory of PATH, and themselves run a script that has no #! line.
        if (!files.is_file(path)) return;
        const Result<std::string> start = files.read_start(path, 256);
        if (!files.status(path)->is_executable()) {
            if (command_failed_ && !was_started(base_name(path)) && start &&
                (format_of(*start) || start->starts_with("#!")))
                add({.target = path,
                     .path = path,
                     .kind = TargetKind::program,
                     .verdict = Verdict::fails,
                     .findings = {not_executable(files.tidy(path))}});
            return;
        }
        if (!start) return unwatched_.note_starts(files.resolved(path), count, own_environment);
        const std::optional<ScriptLine> line = read_script_line(*start);
        if (format_of(*start) != BinaryFormat::elf && !line) {
            if (command_failed_ && (format_of(*start) || start->starts_with("MZ"))) add(refused_by_kernel(path));
            return;
        }

        const ScriptEnd end = follow_script(session_.loader, launch, path);
        launch.program = end.program;
        const auto [child, is_new] = children_.try_emplace(start_of(launch));
        if (is_new && !started_.contains(start_of(launch)))
            child->second = judge_child({.word = path,
                                         .kind = line ? TargetKind::script : TargetKind::program,
                                         .path = path,
                                         .launch = launch,
                                         .failure = end.failure});
        // Of a script, the kernel starts the first interpreter.
        const std::string first = files.resolved(line ? line->interpreter : path);
        if (!child->second.fails && format_of(files.read_start(first, 4).or_empty()) == BinaryFormat::elf)
            unwatched_.note_starts(first, count, has_shim ? child->second.obstacle : own_environment);
    }

    bool was_started(std::string_view name) const {
        return std::ranges::any_of(started_,
                                   [&](const auto& each) { return base_name(std::get<0>(each.first)) == name; });
    }

    TargetReport refused_by_kernel(const std::string& path) const {
        Finding finding{.code = Code::bad_file,
                        .cause = Cause::wrong_format,
                        .file = path,
                        .message = fmt::format("{} is a program for another operating system", base_name(path)),
                        .loader_says = "Exec format error",
                        .fixes = {{FixKind::install, "Install its build for Linux"}},
                        .package = session_.packages.name_of_owner(path)};
        return {.target = path,
                .path = path,
                .kind = TargetKind::program,
                .verdict = Verdict::fails,
                .findings = {std::move(finding)}};
    }

    Child judge_child(Target target) {
        const Loaded loaded = session_.examiner.load(std::move(target));
        TargetReport program = session_.examiner.judge(loaded).report;
        std::erase_if(program.findings, [](const Finding& finding) {
            return !comes_after_loading(finding) && finding.severity != Severity::error;
        });
        const bool fails =
            program.verdict == Verdict::fails && !std::ranges::all_of(program.findings, [](const Finding& finding) {
                return comes_after_loading(finding) || is_unbound_call(finding);
            });
        add(std::move(program));
        return {fails, obstacle_to_watching(loaded.process)};
    }

    /// One fault is reported once, and one library listed once, however many processes have it.
    void add(TargetReport target) {
        const bool had_findings = !target.findings.empty();
        std::erase_if(target.findings, [&](const Finding& finding) {
            return !said_.insert(identity_of(finding).in_any_target()).second;
        });
        if (target.findings.empty() &&
            (had_findings || !target.call || !listed_.emplace(target.host, target.target).second))
            return;
        report_.targets.push_back(std::move(target));
    }

    Report& report_;
    Unwatched& unwatched_;
    Session& session_;
    const std::string& shim_;
    bool command_failed_;
    FailureJudge failures_;
    std::map<StartKey, std::vector<LoadedObject>> started_;
    std::set<FindingId> said_;
    std::set<std::pair<std::string, std::string>> listed_;
    std::map<StartKey, Child> children_;
    std::vector<std::string> scripts_;
};

}  // namespace

void add_trace_findings(Report& report, const TraceLog& log, Session& session, const std::string& shim,
                        bool command_failed, Unwatched& unwatched) {
    TraceReader(report, session, shim, command_failed, unwatched).read(log);
}

}  // namespace libdoctor
