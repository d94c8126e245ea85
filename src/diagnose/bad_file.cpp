#include "diagnose/bad_file.h"

#include <fmt/format.h>

#include "diagnose/remedies.h"
#include "format/impostor.h"
#include "support/escape.h"
#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {
namespace {

void explain_linker_script(Draft& draft, const Impostor& script, const std::string& directory, const FileTree& files) {
    draft.finding.cause = Cause::linker_script;
    draft.explain("It is text that tells the linker which files to use. The loader cannot read it.");
    const auto library = std::ranges::find_if(script.names, is_library_name);
    if (library == script.names.end())
        return draft.advise(FixKind::rebuild, fmt::format("Use what it stands for: {}", listed(script.names)));
    if (const std::string path = join_path(directory, *library); files.is_file(path))
        draft.relate(path, Role::candidate);
    draft.advise(FixKind::rebuild, fmt::format("Ask for the library by its full name, {}", base_name(*library)));
}

void explain_flattened_link(Draft& draft, const Inquiry& inquiry, const std::string& target) {
    draft.finding.cause = Cause::flattened_link;
    draft.explain(
        fmt::format("It holds only the name {}. Zip tools, Windows and git with core.symlinks off do this.", target));
    const std::string real = join_path(directory_of(draft.finding.file), target);
    if (inquiry.files().is_file(real)) {
        draft.relate(real, Role::candidate);
        propose_link(draft, inquiry, draft.finding.file, target);
    }
    draft.advise(FixKind::install, "Unpack or copy the software again with a tool that keeps symlinks, such as tar");
}

}  // namespace

void explain_impostor(Draft& draft, const Inquiry& inquiry, const OpenedFile& file) {
    const Impostor impostor = identify(file.bytes());
    const std::string directory = directory_of(inquiry.files().tidy(draft.finding.file));
    draft.finding.message = fmt::format("{} is {}, not {} file", base_name(draft.finding.file), impostor.description,
                                        inquiry.launch.is_macos() ? "a Mach-O" : "an ELF");
    switch (impostor.kind) {
        case Impostor::Kind::linker_script: return explain_linker_script(draft, impostor, directory, inquiry.files());
        case Impostor::Kind::flattened_link: return explain_flattened_link(draft, inquiry, impostor.names[0]);
        case Impostor::Kind::lfs_pointer:
            draft.finding.cause = Cause::lfs_pointer;
            draft.explain("The repository was cloned without Git LFS, so only a note of the real file was fetched.");
            return draft.advise(FixKind::command, "Fetch the real files",
                                fmt::format("(cd {} && git lfs install && git lfs pull)", shell_path(directory)));
        case Impostor::Kind::empty:
        case Impostor::Kind::zeroed:
            draft.finding.cause = impostor.kind == Impostor::Kind::empty ? Cause::truncated : Cause::corrupt;
            draft.explain("A full disk, a crash or an interrupted copy leaves such files.");
            return draft.advise(FixKind::install, "Install or copy it again");
        case Impostor::Kind::other:
            draft.finding.cause = Cause::wrong_format;
            return draft.advise(FixKind::install,
                                impostor.advice.empty() ? "Put the real file in its place" : impostor.advice);
    }
}

void explain_special_file(Draft& draft, const Inquiry& inquiry, const FileStatus& status) {
    std::string_view kind = "a device or socket";
    if (status.type == FileType::directory) kind = "a directory";
    if (status.type == FileType::pipe) kind = "a named pipe (FIFO)";
    draft.finding.cause = Cause::wrong_format;
    draft.finding.message = fmt::format("{} is {}, not a file", base_name(draft.finding.file), kind);
    if (status.type == FileType::pipe) draft.explain("The loader would wait on it for ever.");
    if (status.type == FileType::directory)
        draft.explain("Docker makes such a directory when it is told to mount a file that does not exist.");
    draft.advise(FixKind::install,
                 fmt::format("Put the real file in place of {}", inquiry.files().tidy(draft.finding.file)));
}

Draft wrong_architecture_file(const Inquiry& inquiry, const std::string& path) {
    const Process& process = inquiry.process;
    std::string wanted = inquiry.loader.machine().processor;
    if (process.runtime)
        wanted = process.runtime->architecture.name();
    else if (!process.objects.empty() && !process[main_program].path.empty() && process[main_program].path != path)
        wanted = process[main_program].binary->architecture().name();

    Draft draft{{.code = Code::bad_file,
                 .cause = Cause::wrong_architecture,
                 .file = path,
                 .message = fmt::format("{} was built for {}, not for {}", base_name(path),
                                        architecture_at(inquiry, path), wanted)}};
    draft.advise(FixKind::install, fmt::format("Get or build it for {}", wanted));
    if (!inquiry.launch.in_root && !inquiry.launch.is_macos())
        draft.advise(FixKind::command,
                     "To judge it for the system that it is meant for, name that system's files with --root");
    return draft;
}

std::string architecture_at(const Inquiry& inquiry, const std::string& path) {
    const FilePointer file = inquiry.loader.store().peek(inquiry.files(), path).or_empty();
    std::vector<std::string> slices;
    for (size_t i = 0; file && i < file->slices.size(); ++i) slices.push_back(file->slices[i]->architecture().name());
    if (!slices.empty()) return listed(slices);
    const auto architecture = file ? elf_architecture(file->bytes()) : std::nullopt;
    return architecture ? architecture->name() : "an unknown architecture";
}

}  // namespace libdoctor
