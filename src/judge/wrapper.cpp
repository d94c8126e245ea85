#include "judge/wrapper.h"

#include <fmt/format.h>

#include "diagnose/core/unresolved.h"
#include "format/text/script.h"
#include "format/text/shell_script.h"
#include "judge/shebang.h"
#include "judge/sysroot.h"
#include "support/escape.h"
#include "support/paths.h"
#include "support/text.h"
#include "system/layered_tree.h"

namespace libdoctor {
namespace {

/// Programs whose work is to run other code, which their files do not name.
bool runs_other_code(std::string_view program) {
    return is_shell(program) ||
           matches_any(base_name(program),
                       "python* pypy* perl* ruby* node php* lua* java R Rscript julia dotnet mono tclsh* "
                       "sudo su gosu su-exec runuser xargs timeout");
}

/// After these, the files may no longer be as they are now.
bool makes_files(std::string_view program) {
    return matches_any(base_name(program),
                       "cp mv ln install chmod tar unzip gzip gunzip xz zstd curl wget git make cmake ninja cc gcc g++ "
                       "clang* ldconfig patchelf pip* conda npm apt* dnf yum apk mount");
}

bool has_only_comments(std::string_view script) {
    return std::ranges::all_of(split_words(script, "\r\n"),
                               [](std::string_view line) { return trim(line).empty() || trim(line).starts_with('#'); });
}

Finding unstartable(const std::string& script, const ScriptStart& start, const std::string& path, bool exists) {
    const std::string_view fault = has_slash(start.program) ? "does not exist" : "is not on PATH";
    Finding finding{.code = Code::interpreter_not_found,
                    .cause = Cause::script,
                    .file = script,
                    .library = start.program,
                    .message = fmt::format("The command in {} is {}, which {}", start.place, start.program,
                                           exists ? "is not marked as executable" : fault)};
    finding.fixes = {
        exists ? Fix{FixKind::command, "Make it executable", "chmod +x " + shell_path(path)}
               : Fix{FixKind::install, fmt::format("Install {}, or correct that line", base_name(start.program))}};
    return finding;
}

class WrapperWalk {
public:
    WrapperWalk(Loader& loader, Target& target) : loader_(loader), target_(target) {}

    /// `launch` is that of the script's interpreter. Returns false once a failure is found.
    bool follow(const std::string& script, const Launch& launch, bool is_certain) {
        constexpr unsigned most_scripts = 20;
        const FileTree& files = *launch.files;
        if (!is_shell(launch.program) || ++scripts_ > most_scripts) {
            if (!has_only_comments(files.read_start(script, longest_script).or_empty()))
                note_gap(
                    fmt::format("{} is a script for {}, and its code is not read", script, base_name(launch.program)));
            return true;
        }
        const Platform& platform = launch.platform();
        const ScriptRun run = follow_shell_script(files, script, *launch.environment,
                                                  {platform.library_path_variable, platform.preload_variable, "PATH"});
        note_gap(run.gap);
        return std::ranges::all_of(run.starts, [&](const ScriptStart& start) {
            return take(script, start, launch, is_certain && start.is_certain && !has_made_files_);
        });
    }

private:
    void note_gap(const std::string& gap) {
        if (target_.unseen.empty()) target_.unseen = gap;
    }

    bool take(const std::string& script, const ScriptStart& start, Launch launch, bool is_certain) {
        if (start.directory != launch.files->working_directory())
            launch.files = std::make_shared<LayeredTree>(launch.files, "/", start.directory);
        for (const auto& [variable, assignment] : start.changed) {
            launch.environment.edit()[variable] = assignment.value;
            launch.set_by[variable] = fmt::format("line {} of {}", assignment.line, assignment.script);
        }
        const FileTree& files = *launch.files;
        const std::string path = has_slash(start.program) ? files.tidy(start.program)
                                                          : find_on_path(files, *launch.environment, start.program);
        ScriptEnd end = follow_script(loader_, launch, path);
        if (!files.is_file(path) || !files.status(path)->is_executable())
            end.failure = unstartable(script, start, path, files.is_file(path));
        launch.program = end.program;
        const bool starts = !end.failure && loads(loader_.load(launch));
        if (!starts && !is_certain)
            note_gap(fmt::format("{} may start {}, which would fail", start.place, start.program));
        if (is_certain) {
            target_.launch = launch;
            target_.failure = end.failure;
            target_.is_wrapper = true;
        }
        if (!starts) return !is_certain;
        has_made_files_ = has_made_files_ || makes_files(path);
        if (end.program != files.absolute(path)) return follow(path, launch, is_certain);
        if (runs_other_code(path))
            note_gap(fmt::format("{} starts {}, and what that runs is not read", start.place, base_name(path)));
        return true;
    }

    Loader& loader_;
    Target& target_;
    unsigned scripts_ = 0;
    bool has_made_files_ = false;
};

}  // namespace

void follow_wrapper(Loader& loader, Target& target) {
    const Launch interpreter = target.launch;
    if (target.failure || !loads(loader.load(interpreter))) return;
    if (WrapperWalk(loader, target).follow(target.path, interpreter, true)) return;
    target.unseen.clear();
    if (!target.failure)
        target.remarks.push_back(
            fmt::format("The script starts {}, so that program was checked.", target.launch.program));
}

}  // namespace libdoctor
