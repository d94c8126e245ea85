#include <fmt/format.h>

#include "diagnose/files/files.h"
#include "diagnose/files/rules.h"
#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {

Draft wrong_architecture_file(const Context& context, const std::string& path) {
    const Process& process = context.process;
    std::string wanted = context.loader.machine().processor;
    if (process.runtime)
        wanted = process.runtime->architecture.name();
    else if (!process.objects.empty() && !process[main_program].path.empty() && process[main_program].path != path)
        wanted = process[main_program].binary->architecture().name();

    Draft draft{{.code = Code::bad_file,
                 .cause = Cause::wrong_architecture,
                 .file = path,
                 .message = fmt::format("{} was built for {}, not for {}", base_name(path),
                                        architecture_at(context, path), wanted)}};
    draft.advise(FixKind::install, fmt::format("Get or build it for {}", wanted));
    if (!context.launch.in_root && context.launch.has_system_files())
        draft.advise(FixKind::command,
                     "To check it against the system that it is meant for, name that system's files with --root");
    return draft;
}

std::string architecture_at(const Context& context, const std::string& path) {
    const FilePointer file = context.loader.store().peek(context.files(), path).or_empty();
    std::vector<std::string> names;
    if (file)
        for (const Architecture& architecture : file->architectures()) names.push_back(architecture.name());
    return names.empty() ? "an unknown architecture" : listed(names);
}

void explain_wrong_architecture(RefusedFile& refused) {
    refused.draft = wrong_architecture_file(refused.context, refused.refusal.path);
}

}  // namespace libdoctor
