#include <fmt/format.h>

#include "diagnose/files/rules.h"
#include "diagnose/fixes/proposals.h"
#include "format/file_kind.h"
#include "support/escape.h"
#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {
namespace {

void explain_linker_script(Draft& draft, const FileKind& script, const std::string& directory, const FileTree& files) {
    draft.finding.cause = Cause::linker_script;
    draft.explain("It is text that tells the linker which files to use. The loader cannot read it.");
    const auto library = std::ranges::find_if(script.names, is_library_name);
    if (library == script.names.end())
        return draft.advise(FixKind::rebuild, fmt::format("Use the file that it refers to: {}", listed(script.names)));
    if (const std::string path = join_path(directory, *library); files.is_file(path))
        draft.relate(path, Role::candidate);
    draft.advise(FixKind::rebuild, fmt::format("Ask for the library by its full name, {}", base_name(*library)));
}

void explain_flattened_link(Draft& draft, const Context& context, const std::string& target) {
    draft.finding.cause = Cause::flattened_link;
    draft.explain(fmt::format(
        "It contains only the name {}. Zip tools, Windows and git with core.symlinks off do this.", target));
    const std::string real = join_path(directory_of(draft.finding.file), target);
    if (context.files().is_file(real)) {
        draft.relate(real, Role::candidate);
        propose_link(draft, context, draft.finding.file, target);
    }
    draft.advise(FixKind::install, "Unpack or copy the software again with a tool that keeps symlinks, such as tar");
}

}  // namespace

void explain_wrong_format(RefusedFile& refused) {
    const Context& context = refused.context;
    Draft& draft = refused.draft;
    const FileKind identified = identify((*refused.file)->bytes());
    const std::string directory = directory_of(refused.path);
    draft.finding.message = fmt::format("{} is {}, not {}", base_name(draft.finding.file), identified.description,
                                        context.platform().a_binary);
    switch (identified.kind) {
        case FileKind::Kind::linker_script: return explain_linker_script(draft, identified, directory, context.files());
        case FileKind::Kind::flattened_link: return explain_flattened_link(draft, context, identified.names[0]);
        case FileKind::Kind::lfs_pointer:
            draft.finding.cause = Cause::lfs_pointer;
            draft.explain("The repository was cloned without Git LFS, so this is only a pointer to the real file.");
            return draft.advise_on(directory, "Fetch the real files",
                                   fmt::format("(cd {} && git lfs install && git lfs pull)", shell_path(directory)));
        case FileKind::Kind::empty:
        case FileKind::Kind::zeroed:
            draft.finding.cause = identified.kind == FileKind::Kind::empty ? Cause::truncated : Cause::corrupt;
            draft.explain("A full disk, a crash or an interrupted copy leaves such files.");
            return draft.advise(FixKind::install, "Reinstall it, or copy it again");
        case FileKind::Kind::other:
            draft.finding.cause = Cause::wrong_format;
            return draft.advise(FixKind::install,
                                identified.advice.empty() ? "Replace it with the real file" : identified.advice);
    }
}

void explain_special_file(RefusedFile& refused) {
    Draft& draft = refused.draft;
    const FileStatus& status = (*refused.file)->status;
    std::string_view kind = "a device or socket";
    if (status.type == FileType::directory) kind = "a directory";
    if (status.type == FileType::pipe) kind = "a named pipe (FIFO)";
    draft.finding.cause = Cause::wrong_format;
    draft.finding.message = fmt::format("{} is {}, not a file", base_name(draft.finding.file), kind);
    if (status.type == FileType::pipe) draft.explain("The loader would wait for it forever.");
    if (status.type == FileType::directory)
        draft.explain("Docker makes such a directory when it is told to mount a file that does not exist.");
    draft.advise(FixKind::install, fmt::format("Replace {} with the real file", refused.context.shown(refused.path)));
}

void explain_unreadable(RefusedFile& refused) {
    refused.state(Code::bad_file, Cause::permission, "cannot be read: " + error_text(refused.file.error()));
}

void explain_truncated(RefusedFile& refused) {
    refused.state(Code::bad_file, Cause::truncated, "is cut short: " + refused.refusal.detail);
    refused.draft.explain(
        "A full disk or an interrupted download leaves such files. Loading one can end in a bus error.");
    refused.draft.advise(FixKind::install, "Check that the disk has space, and then reinstall or copy it");
}

void explain_corrupt(RefusedFile& refused) {
    refused.state(Code::bad_file, Cause::corrupt, "is damaged: " + refused.refusal.detail);
    refused.draft.advise(FixKind::install, "Reinstall or rebuild it");
}

void explain_broken_by_strip(RefusedFile& refused) {
    explain_corrupt(refused);
    refused.draft.explain(
        "Running strip on a file that patchelf or LIEF has changed can do this. Strip first, and patch afterwards.");
}

void explain_misaligned(RefusedFile& refused) {
    refused.state(Code::bad_file, Cause::corrupt, refused.refusal.detail);
    refused.draft.explain(
        "glibc refuses that before 2.35. Running strip on a file that patchelf has changed can do this.");
    refused.draft.advise(FixKind::install, "Reinstall or rebuild it. Strip first, and patch afterwards");
}

void explain_not_executable(RefusedFile& refused) {
    refused.state(Code::bad_file, Cause::permission, "is the program's loader, and is not marked as executable");
    refused.draft.explain(
        "The shell then says \"Permission denied\" of the program itself. A zip file can lose that mark.");
    refused.draft.advise_on(refused.path, "Mark it so", "chmod +x " + shell_path(refused.path));
}

void explain_debug_only(RefusedFile& refused) {
    refused.state(Code::bad_file, Cause::debug_only, "contains only debugging information, and no code");
    refused.draft.explain("It is the output of objcopy --only-keep-debug, shipped under the real file's name.");
    refused.draft.advise(FixKind::install, "Replace it with the real file");
}

void explain_object_file(RefusedFile& refused) {
    refused.state(Code::bad_file, Cause::wrong_format,
                  "is an object file that was never linked, not a library or program");
    refused.draft.propose({.summary = "Link it, without -c or -r", .flags = "-shared"});
}

void explain_core_dump(RefusedFile& refused) {
    refused.state(Code::bad_file, Cause::wrong_format, "is a core dump, not a library or program");
}

void explain_bytecode(RefusedFile& refused) {
    refused.state(Code::bad_file, Cause::wrong_format, "is bytecode, not a library or program");
    refused.draft.explain("Its ELF header names no processor. Guile keeps its modules so, and reads them itself.");
}

}  // namespace libdoctor
