
#include <fmt/format.h>

#include "diagnose/files/files.h"
#include "diagnose/files/rules.h"
#include "support/escape.h"

namespace libdoctor {

void blame_foreign_system(MissingInterpreter& missing) {
    const std::string_view system = missing.program.foreign_system();
    if (system.empty()) return;
    missing.draft.finding.cause = Cause::other_libc;
    missing.draft.explain(fmt::format("It was built for {}, which has a C library of its own.", system));
    missing.draft.advise(FixKind::install, "Get a build for this system");
}

void blame_loaders_path(MissingInterpreter& missing) {
    const auto present = std::ranges::find(missing.suitable, missing.libc(), &InstalledLoader::libc);
    if (present == missing.suitable.end()) return;
    Draft& draft = missing.draft;
    const std::string program = missing.context.path_of(main_program);
    draft.finding.cause = Cause::absent;
    draft.explain(fmt::format("This system's loader is {}.", present->path));
    draft.relate(present->path, Role::candidate);
    if (!missing.context.launch.in_root)
        draft.advise_on(program, "Point the program to that loader. A backup is kept",
                        fmt::format("libdoctor fix {} --in-place", shell_path(program)));
    else
        draft.advise_on(program, "Point the program to that loader",
                        fmt::format("patchelf --set-interpreter {} {}", present->path, shell_path(program)));
    draft.proposals.back().replaces = program;
    draft.repair = {.interpreter = present->path};
    draft.advise(FixKind::install, "Or install the program under the prefix that it was built for");
}

void blame_libc(MissingInterpreter& missing) {
    if (missing.suitable.empty()) return;
    Draft& draft = missing.draft;
    const InstalledLoader& present = missing.suitable[0];
    draft.finding.cause = Cause::other_libc;
    draft.explain(fmt::format("It was built against {}, and this system has only {}, another C library.",
                              name_of(missing.libc()), name_of(present.libc)));
    draft.relate(present.path, Role::candidate);
    draft.advise(FixKind::rebuild, fmt::format("Use a build for {}, or link it statically", name_of(present.libc)));
    draft.advise(FixKind::install, missing.libc() == Libc::glibc
                                       ? "Or run it on a system with glibc, such as a Debian-based image"
                                       : "Or install musl: the package is called musl on most systems");
}

void blame_processor(MissingInterpreter& missing) {
    const Context& context = missing.context;
    const Architecture& wanted = missing.program.architecture();
    const Machine& machine = context.loader.machine();
    if (missing.installed.empty() && (context.launch.in_root || runs_on(wanted, machine))) return;
    Draft& draft = missing.draft;
    const std::string system = missing.installed.empty() ? machine.processor : missing.installed[0].architecture.name();
    draft.finding.cause = Cause::wrong_architecture;
    draft.explain(fmt::format("It was built for {}, and this system is {}.", wanted.name(), system));
    draft.advise(FixKind::install, fmt::format("Get a build of {} for {}", context.name(main_program), system));
    if (wanted.cpu == Cpu::i386 && runs_on(wanted, machine))
        draft.advise(FixKind::install,
                     "Or install the 32-bit C library: libc6-i386 on Debian and Ubuntu, glibc.i686 on Fedora");
    else
        draft.advise(FixKind::command,
                     "To check it against the system that it is meant for, name that system's files with --root");
}

void blame_lack_of_loaders(MissingInterpreter& missing) {
    missing.draft.finding.cause = Cause::absent;
    missing.draft.explain("This system has no loader at any standard path.");
    missing.draft.advise(FixKind::install,
                         fmt::format("Install {} here, or link the program statically", name_of(missing.libc())));
}

Draft missing_interpreter(const Context& context) {
    const Binary& program = *context.process[main_program].binary;
    const std::string interpreter(program.interpreter());
    const Errno error = context.process.interpreter_error;
    Draft draft{{.code = Code::interpreter_not_found,
                 .file = context.process[main_program].path,
                 .library = interpreter,
                 .message = fmt::format("{} must be started by the loader {}, which {}", context.name(main_program),
                                        interpreter, error == Errno::no_entry ? "does not exist" : "cannot be opened"),
                 .loader_says = error_text(error)}};
    if (error == Errno::no_entry)
        draft.explain("The shell then says \"not found\" of the program itself, although it exists.");
    if (const auto link = context.files().read_link(interpreter))
        draft.explain(fmt::format("{} is a link to {}, which does not exist.", interpreter, *link));

    MissingInterpreter missing{
        context, program, installed_loaders(context.files(), context.loader.machine().processor), {}, std::move(draft)};
    for (const InstalledLoader& loader : missing.installed)
        if (loader.architecture.suits(program.architecture())) missing.suitable.push_back(loader);
    apply_rules(interpreter_rules, missing);
    return std::move(missing.draft);
}

std::optional<Draft> stub_interpreter(const Context& context) {
    if (context.process.start != Start::unknown_interpreter || context.launch.program.empty()) return std::nullopt;
    const std::string interpreter(context.process[main_program].binary->interpreter());
    if (!matches(context.files().resolved(interpreter), "/nix/store/*-stub-ld*")) return std::nullopt;
    Draft draft{{.code = Code::interpreter_not_found,
                 .cause = Cause::other_libc,
                 .file = context.process[main_program].path,
                 .library = interpreter,
                 .message = fmt::format("{} must be started by the loader {}, which on NixOS is only a stub",
                                        context.name(main_program), interpreter),
                 .loader_says = "Could not start dynamically linked executable"}};
    draft.advise(FixKind::install,
                 "Set programs.nix-ld.enable = true in the NixOS configuration, and rebuild the system");
    draft.advise(FixKind::install, "Or use the program from nixpkgs, or package it with autoPatchelfHook");
    return draft;
}

}  // namespace libdoctor
