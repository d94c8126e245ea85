#include "judge/shebang.h"

#include <fmt/format.h>

#include "format/text/script.h"
#include "judge/sysroot.h"
#include "support/escape.h"
#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {
namespace {

Finding script_failure(const std::string& script, const std::string& interpreter, std::string message) {
    return {.code = Code::interpreter_not_found,
            .cause = Cause::script,
            .file = script,
            .library = interpreter,
            .message = std::move(message)};
}

Finding missing_script_interpreter(const Launch& launch, const std::string& script, const std::string& interpreter,
                                   bool through_env) {
    const std::string_view name = base_name(script);
    if (interpreter.empty())
        return script_failure(script, "", fmt::format("The #! line of {} names no interpreter", name));
    if (interpreter.ends_with('\r')) {
        Finding finding = script_failure(script, interpreter, fmt::format("{} has Windows line endings", name));
        finding.explanation = {
            fmt::format("The carriage return after {} is read as part of that name.", trim(interpreter))};
        finding.fixes = {{FixKind::command, "Convert the line endings", "sed -i 's/\\r$//' " + shell_path(script)},
                         {FixKind::rebuild, "If it comes from git, give it eol=lf in .gitattributes"}};
        return finding;
    }

    Finding finding =
        script_failure(script, interpreter,
                       fmt::format("{} is a script for {}, which {}", name, interpreter,
                                   has_slash(interpreter) || !through_env ? "does not exist" : "is not on PATH"));
    if (through_env && has_part(interpreter, " ")) {
        finding.explanation = {"The kernel passes env the rest of the line as one word."};
        finding.fixes = {{FixKind::rebuild, "Put -S after env, so that it splits the words"}};
        return finding;
    }
    if (!through_env)
        finding.explanation = {"The shell then says \"not found\" of the script itself, although it exists."};
    if (const std::string other = find_on_path(*launch.files, *launch.environment, base_name(interpreter));
        !other.empty()) {
        finding.related = {{other, Role::candidate}};
        finding.fixes = {{FixKind::rebuild, fmt::format("Change its first line to #!{}", other)}};
    }
    finding.fixes.push_back({FixKind::install, fmt::format("Install {}", interpreter)});
    return finding;
}

Finding overlong_line(const std::string& script) {
    Finding finding = script_failure(
        script, "",
        fmt::format("The #! line of {} is longer than the 255 bytes that the kernel reads", base_name(script)));
    finding.explanation = {"The kernel refuses it, and a shell then runs it as a shell script."};
    finding.fixes = {
        {FixKind::rebuild, "Install the software under a shorter path, or start it through #!/usr/bin/env"}};
    return finding;
}

Finding unmarked_interpreter(const std::string& script, const std::string& interpreter) {
    Finding finding = script_failure(
        script, interpreter,
        fmt::format("{} is a script for {}, which is not marked as executable", base_name(script), interpreter));
    finding.fixes = {{FixKind::command, "Mark it so", "chmod +x " + shell_path(interpreter)}};
    return finding;
}

}  // namespace

ScriptEnd follow_script(Loader& loader, const Launch& launch, const std::string& script) {
    constexpr int deepest_nesting = 5;  // The kernel's limit.
    const FileTree& files = *launch.files;
    std::string path = files.absolute(script);
    for (int depth = 0; depth <= deepest_nesting; ++depth) {
        const FilePointer file = loader.store().open(files, path).or_empty();
        const auto line = file ? read_script_line(file->bytes()) : std::nullopt;
        if (!line) return {path};
        if (line->is_cut) return {path, overlong_line(path)};
        const Result<FileStatus> interpreter = files.status(line->interpreter);
        if (!interpreter) return {path, missing_script_interpreter(launch, path, line->interpreter, false)};
        if (interpreter->type == FileType::regular && !interpreter->is_executable())
            return {path, unmarked_interpreter(path, line->interpreter)};

        const std::string command = command_behind_env(*line);
        std::string next = command.empty() ? line->interpreter : command;
        if (!command.empty() && !has_slash(command)) next = find_on_path(files, *launch.environment, command);
        if (!files.status(next)) return {path, missing_script_interpreter(launch, path, command, true)};
        path = files.absolute(next);
    }
    return {path, script_failure(files.absolute(script), path,
                                 fmt::format("The #! line of {} leads from script to script, and never to a program",
                                             base_name(script)))};
}

}  // namespace libdoctor
