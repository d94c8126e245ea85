#include <cerrno>

#include <fmt/format.h>

#include "diagnose/rules.h"
#include "knowledge/libraries.h"
#include "loader/kernel.h"
#include "support/escape.h"
#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {
namespace {

void blame_architecture(Draft& draft, const Inquiry& inquiry, const Architecture& wanted, const std::string& system) {
    draft.finding.cause = Cause::wrong_architecture;
    draft.explain(fmt::format("It was built for {}, and this system is {}.", wanted.name(), system));
    draft.advise(FixKind::install, fmt::format("Get a build of {} for {}", inquiry.name(main_program), system));
    if (wanted.cpu == Cpu::i386 && runs_on(wanted, inquiry.loader.machine()))
        draft.advise(FixKind::install,
                     "Or install the 32-bit C library: libc6-i386 on Debian and Ubuntu, glibc.i686 on Fedora");
    else
        draft.advise(FixKind::command,
                     "To judge it for the system that it is meant for, name that system's files with --root");
}

void blame_libc(Draft& draft, Libc wanted, const InstalledLoader& present) {
    draft.finding.cause = Cause::other_libc;
    draft.explain(fmt::format("It was built against {}, and this system has only {}, another C library.",
                              name_of(wanted), name_of(present.libc)));
    draft.relate(present.path, Role::candidate);
    draft.advise(FixKind::rebuild, fmt::format("Use a build for {}, or link it statically", name_of(present.libc)));
    draft.advise(FixKind::install, wanted == Libc::glibc
                                       ? "Or run it on a system with glibc, such as a Debian-based image"
                                       : "Or install musl: the package is called musl on most systems");
}

void propose_installed_loader(Draft& draft, const Inquiry& inquiry, const InstalledLoader& present) {
    draft.explain(fmt::format("This system's loader is {}.", present.path));
    draft.relate(present.path, Role::candidate);
    draft.advise(
        FixKind::command, "Point the program to that loader",
        fmt::format("patchelf --set-interpreter {} {}", present.path, shell_path(inquiry.where(main_program))));
    draft.advise(FixKind::install, "Or install the program under the prefix that it was built for");
}

}  // namespace

Draft missing_interpreter(const Inquiry& inquiry) {
    const ElfFile& program = inquiry.process[main_program].elf();
    const std::string interpreter(program.interpreter());
    const int error = inquiry.process.interpreter_error;
    Draft draft{{.code = Code::interpreter_not_found,
                 .cause = Cause::absent,
                 .file = inquiry.process[main_program].path,
                 .library = interpreter,
                 .message = fmt::format("{} must be started by the loader {}, which {}", inquiry.name(main_program),
                                        interpreter, error == ENOENT ? "does not exist" : "cannot be opened"),
                 .loader_says = error_text(error)}};
    if (error == ENOENT)
        draft.explain("The shell then says \"not found\" of the program itself, although that is there.");
    if (const auto link = inquiry.files().read_link(interpreter))
        draft.explain(fmt::format("{} is a link to {}, which leads nowhere.", interpreter, *link));

    const Machine& machine = inquiry.loader.machine();
    const Architecture& wanted = program.architecture();
    const Libc libc = libc_of(program).value_or(Libc::glibc);
    const std::vector<InstalledLoader> all = installed_loaders(inquiry.files(), machine.processor);
    std::vector<InstalledLoader> suitable = all;
    std::erase_if(suitable, [&](const InstalledLoader& loader) { return !loader.architecture.suits(wanted); });
    const auto same_libc = std::ranges::find(suitable, libc, &InstalledLoader::libc);

    if (!program.is_for_linux()) {
        const std::string_view system =
            program.notes().for_android ? "Android" : system_of_os_abi(program.layout().os_abi());
        draft.finding.cause = Cause::other_libc;
        draft.explain(fmt::format("It was built for {}, which has a C library of its own.", system));
        draft.advise(FixKind::install, "Get a build for this system");
    } else if (same_libc != suitable.end()) {
        propose_installed_loader(draft, inquiry, *same_libc);
    } else if (!suitable.empty()) {
        blame_libc(draft, libc, suitable[0]);
    } else if (!all.empty() || (!inquiry.launch.in_root && !runs_on(wanted, machine))) {
        blame_architecture(draft, inquiry, wanted, all.empty() ? machine.processor : all[0].architecture.name());
    } else {
        draft.explain("This system has no loader at any standard path.");
        draft.advise(FixKind::install, fmt::format("Install {} here, or link the program statically", name_of(libc)));
    }
    return draft;
}

}  // namespace libdoctor
