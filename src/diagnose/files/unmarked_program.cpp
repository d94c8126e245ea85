#include <fmt/format.h>

#include "diagnose/core/rule.h"
#include "diagnose/files/files.h"
#include "support/escape.h"
#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {

Finding not_executable(const std::string& path) {
    return {.code = Code::not_loadable,
            .cause = Cause::permission,
            .file = path,
            .message = fmt::format("{} is a program, but it is not marked as executable", base_name(path)),
            .explanation = {"Unzipping, or copying through another file system, often loses that mark."},
            .loader_says = "Permission denied",
            .fixes = {{FixKind::command, "Make it executable", "chmod +x " + shell_path(path)}}};
}

std::optional<Draft> unmarked_program(const Context& context, bool is_in_tree) {
    if (!is_in_tree || !context.launch.opens.empty() || context.process.objects.empty() ||
        !on_linux.has(context.platform()))
        return std::nullopt;
    const Object& program = context.process[main_program];
    if (program.file->status.is_executable() ||
        !(matches_any(directory_of(program.path), "*/bin */sbin") || has_part(program.path, "/libexec/")))
        return std::nullopt;
    const InstalledPackage* owner = context.packages.installed_owner_of(program.path);
    Severity severity = owner == nullptr ? Severity::warning : Severity::error;
    // conda records no modes, and some packages ship one program without the bit. A bad copy loses it on all of them.
    const auto is_marked = [&](const std::string& path) {
        return directory_of(path) == directory_of(program.path) &&
               context.files().status(path).or_empty().is_executable();
    };
    if (owner != nullptr && owner->id().manager == "conda" && std::ranges::any_of(owner->contents().files, is_marked))
        severity = Severity::note;
    Draft draft{not_executable(program.path)};
    draft.finding.severity = severity;
    draft.advise_on(program.path, "Make it executable", std::exchange(draft.finding.fixes, {})[0].command);
    return draft;
}

}  // namespace libdoctor
