#include <fmt/format.h>

#include "diagnose/rules.h"

namespace libdoctor {

bool is_for_other_libc(const Inquiry& inquiry, ObjectId id) {
    return !inquiry.launch.is_macos() &&
           libc_of(inquiry.process[id].elf()).value_or(inquiry.runtime().libc) != inquiry.runtime().libc;
}

Draft other_libc(const Inquiry& inquiry, ObjectId id) {
    const Libc present = inquiry.runtime().libc;
    const Libc wanted = present == Libc::glibc ? Libc::musl : Libc::glibc;
    const bool for_android = inquiry.process[id].elf().notes().for_android;
    const std::string_view built_for = for_android ? "Android's C library" : name_of(wanted);
    Draft draft{{.code = Code::not_loadable,
                 .cause = for_android ? Cause::platform : Cause::other_libc,
                 .file = inquiry.process[id].path,
                 .message = fmt::format("{} was built against {}, but the program uses {}", inquiry.name(id), built_for,
                                        name_of(present))}};
    draft.explain("These are different C libraries, and a process can have only one.");
    draft.advise(FixKind::rebuild, fmt::format("Build it on this system, or get its {} build (for Python, a {} wheel)",
                                               name_of(present), present == Libc::musl ? "musllinux" : "manylinux"));
    if (wanted == Libc::glibc)
        draft.advise(FixKind::install, "Or use a system with glibc, such as a Debian-based image");
    return draft;
}

}  // namespace libdoctor
