#include <fmt/format.h>

#include "diagnose/bad_file.h"
#include "diagnose/dyld_advice.h"
#include "diagnose/remedies.h"
#include "diagnose/rules.h"
#include "knowledge/libraries.h"
#include "support/escape.h"
#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {
namespace {

/// Words one refusal, and proposes what mends it.
class RefusalWriter {
public:
    RefusalWriter(const Inquiry& inquiry, const Refusal& refusal)
        : inquiry_(inquiry), refusal_(refusal), place_(inquiry.files().tidy(refusal.path)) {
        draft_.finding.file = refusal.path;
    }

    Draft write() {
        explain_flaw();
        draft_.finding.loader_says = refusal_.loader_says;
        if (refusal_.request != no_request) explain_search(inquiry_.process.requests[refusal_.request]);
        return std::move(draft_);
    }

private:
    void state(Code code, Cause cause, std::string_view predicate) {
        draft_.finding.code = code;
        draft_.finding.cause = cause;
        draft_.finding.message = fmt::format("{} {}", base_name(refusal_.path), predicate);
    }

    void explain_flaw() {
        const auto file = inquiry_.loader.store().open(inquiry_.files(), refusal_.path);
        if (!file) return state(Code::bad_file, Cause::permission, "cannot be read: " + error_text(file.error()));
        switch (refusal_.flaw) {
            case Flaw::not_a_file: return explain_special_file(draft_, inquiry_, (*file)->status);
            case Flaw::wrong_format: return explain_impostor(draft_, inquiry_, **file);
            case Flaw::wrong_architecture: draft_ = wrong_architecture_file(inquiry_, refusal_.path); return;
            case Flaw::truncated: return truncated();
            case Flaw::corrupt: return corrupt();
            case Flaw::debug_only: return debug_only();
            case Flaw::object_file: return object_file(**file);
            case Flaw::other_system: return other_system(**file);
            case Flaw::executable: return executable();
            case Flaw::missing_signature:
                return bad_signature("has no code signature, and Apple silicon runs nothing without one");
            case Flaw::stale_signature:
                return bad_signature(
                    "was changed after it was signed. Apple silicon kills the process, with no message but \"Killed: "
                    "9\"");
            case Flaw::duplicate_rpath: return repeated_rpath();
            case Flaw::strict_structure: return strict_structure();
            case Flaw::no_dlopen: return no_dlopen();
            case Flaw::executable_stack: return executable_stack();
            case Flaw::noexec_mount: return noexec_mount();
            case Flaw::cpu_level: return cpu_level();
            case Flaw::static_tls: return is_sanitizer(refusal_.path) ? sanitizer_not_first() : static_tls();
            case Flaw::sanitizer_not_first: return sanitizer_not_first();
            case Flaw::token_in_privileged_program: return token_in_privileged_program();
            case Flaw::copied_protected_symbol: return copied_protected_symbol();
            case Flaw::unsupported_feature: return unsupported_feature();
        }
    }

    void truncated() {
        state(Code::bad_file, Cause::truncated, "is cut short: " + refusal_.detail);
        draft_.explain("A full disk or an interrupted download leaves such files. Loading one can end in a bus error.");
        draft_.advise(FixKind::install, "See that the disk has room, then install or copy it again");
    }

    void corrupt() {
        state(Code::bad_file, Cause::corrupt, "is damaged: " + refusal_.detail);
        if (has_part(refusal_.detail, "align"))
            draft_.explain(
                "Running strip on a file that patchelf has changed can do this. Strip first, and patch afterwards.");
        draft_.advise(FixKind::install, "Install or build it again");
    }

    void debug_only() {
        state(Code::bad_file, Cause::debug_only, "holds only debugging information, and no code");
        draft_.explain("It is the half that objcopy --only-keep-debug splits off, shipped under the real file's name.");
        draft_.advise(FixKind::install, "Put the real file in its place");
    }

    void object_file(const OpenedFile& file) {
        const bool is_core = file.elf && file.elf->layout().type() == ElfType::core;
        state(Code::bad_file, Cause::wrong_format,
              fmt::format("is {}, not a library or program",
                          is_core ? "a core dump" : "an object file that was never linked"));
        if (!is_core) draft_.propose({.summary = "Link it, and do not stop at -c or -r", .flags = "-shared"});
    }

    void bad_signature(std::string_view predicate) {
        state(Code::not_loadable, Cause::signature, predicate);
        draft_.advise(FixKind::command, "Sign it again. An ad hoc signature is enough", signing_command(place_));
        const ObjectId target = inquiry_.target();
        if (refusal_.flaw == Flaw::stale_signature && target != no_object &&
            inquiry_.process[target].path == refusal_.path)
            propose_mending(draft_, inquiry_, {.sign_again = true});
    }

    void repeated_rpath() {
        draft_ = duplicate_rpath(inquiry_, refusal_.path, refusal_.detail);
        draft_.repair = Repair();  // Any mending drops the repeats.
    }

    void strict_structure() {
        state(Code::not_loadable, Cause::platform, "is refused by dyld from macOS 15.4: " + refusal_.detail);
        draft_.advise(FixKind::rebuild, "Link it again with a recent linker and its default options");
    }

    void other_system(const OpenedFile& file) {
        if (inquiry_.launch.is_macos()) {
            state(Code::not_loadable, Cause::platform, "was built for " + refusal_.detail);
            return draft_.advise(FixKind::rebuild,
                                 "Build it for the program's platform. The same processor is not enough");
        }
        const auto os_abi = static_cast<unsigned char>(file.bytes()[7]);
        state(Code::not_loadable, Cause::platform,
              fmt::format("was built for {}, not for Linux", system_of_os_abi(os_abi)));
        draft_.advise(FixKind::install, "Get or build its Linux version");
    }

    void executable() {
        if (inquiry_.launch.is_macos()) {
            state(Code::not_loadable, Cause::executable,
                  fmt::format("is {}, and only a dylib can be linked to", refusal_.detail));
            return draft_.propose({.summary = "Link it again with this", .flags = "-dynamiclib"});
        }
        state(Code::not_loadable, Cause::executable, "is a program, and glibc does not load a program as a library");
        draft_.propose({.summary = "Link it again as a library, without -pie", .flags = "-shared -fPIC"});
    }

    void no_dlopen() {
        state(Code::not_loadable, Cause::no_dlopen,
              "was linked with -z nodlopen, so it loads only when a program starts");
        draft_.advise(FixKind::rebuild, "Link it again without -z nodlopen, or link the program to it");
        propose_loading_at_start();
    }

    void executable_stack() {
        state(Code::not_loadable, Cause::executable_stack,
              "asks for an executable stack, which dlopen refuses from glibc 2.41");
        draft_.explain(
            "The usual reason is an assembly file with no .note.GNU-stack section; the code rarely needs it.");
        draft_.propose({.summary = "Link it again with this", .flags = "-Wl,-z,noexecstack"});
        if (refusal_.path == inquiry_.process[inquiry_.target()].path) propose_mending(draft_, inquiry_, {});
        propose_loading_at_start();
    }

    void noexec_mount() {
        state(Code::not_loadable, Cause::noexec_mount,
              "lies on a file system that is mounted noexec, where no code may run");
        draft_.advise(
            FixKind::command,
            "Put it on another file system. If a program unpacks it there, set TMPDIR (for Java, java.io.tmpdir)");
        draft_.advise(
            FixKind::command, "Or have that file system mounted with exec",
            fmt::format("{}mount -o remount,exec \"$(stat -c %m {})\"", inquiry_.as_root(), shell_path(place_)));
    }

    void cpu_level() {
        const std::string present = refusal_.amount > 1 ? fmt::format("x86-64-v{}", refusal_.amount) : "x86-64";
        state(Code::not_loadable, Cause::cpu_level,
              fmt::format("needs a processor of level {}, and this one is {}", refusal_.detail, present));
        draft_.propose(
            {.summary = "Build it again for this level, with a toolchain that was not built for a higher one",
             .flags = "-march=" + present});
        draft_.advise(FixKind::install,
                      "Or use a newer processor. In a virtual machine, pass the host's CPU model through");
    }

    void static_tls() {
        state(Code::not_loadable, Cause::static_tls,
              "has thread-local data that must be placed when the program starts: " + refusal_.detail);
        draft_.explain("It works when a program is linked to it, but dlopen comes too late.");
        propose_loading_at_start();
        if (inquiry_.runtime().libc == Libc::glibc)
            draft_.propose(
                {FixKind::environment, "Without rebuilding, have the loader keep more room"},
                prepend_to("GLIBC_TUNABLES", fmt::format("glibc.rtld.optional_static_tls={}", refusal_.amount + 4096)));
        draft_.propose({.summary = "Compile it and its users again, in place of initial-exec",
                        .flags = "-fPIC -ftls-model=global-dynamic"});
    }

    void sanitizer_not_first() {
        state(Code::not_loadable, Cause::sanitizer_order,
              "is a sanitizer's runtime, and must be the first library that the program loads");
        draft_.explain(
            "Something was built with -fsanitize, and the program itself was not, or another library comes before it.");
        propose_preload(draft_, place_, "Load the runtime first");
        draft_.advise(FixKind::rebuild,
                      "Or link the program with the same -fsanitize option, or build everything without it");
    }

    void token_in_privileged_program() {
        state(Code::library_not_found, Cause::environment_ignored,
              fmt::format("asks for {}, and a program with extra rights may not use $ words in such names",
                          refusal_.detail));
        draft_.advise(FixKind::rebuild, "Link it against the library's soname, with an absolute -rpath");
    }

    void copied_protected_symbol() {
        state(Code::not_loadable, Cause::platform,
              fmt::format("keeps its own copy of the variable {}, which the library that owns it forbids",
                          refusal_.detail));
        draft_.propose({.summary = "Compile it again with this", .flags = "-fPIC"});
    }

    void unsupported_feature() {
        state(Code::not_loadable, Cause::platform,
              fmt::format("uses {}, which this {} does not accept", refusal_.detail, name_of(inquiry_.runtime().libc)));
        draft_.advise(FixKind::rebuild, "Build it again with this system's own toolchain and default options");
    }

    void propose_loading_at_start() {
        propose_preload(draft_, place_, "Without rebuilding, load it when the program starts");
    }

    /// The loader stops at the first file of the right name. A good one may lie just behind it.
    void explain_search(const Request& request) {
        draft_.finding.library = request.name;
        const Attempt& found = *request.refused();
        if (found.via == Via::path) return;
        draft_.explain(fmt::format("It was found through {}, and {}.", describe_rule(inquiry_, found),
                                   inquiry_.launch.is_macos() ? "dyld finds no other" : "the loader looks no further"));
        for (const Survey::File& other :
             inquiry_.surroundings.survey(inquiry_, request.requester, Reach::likely).files) {
            if (base_name(other.path) != base_name(request.name) ||
                inquiry_.files().is_same_file(other.path, refusal_.path))
                continue;
            if (!inquiry_.usable_library(other.path)) continue;
            draft_.explain(fmt::format("There is another copy at {}.", other.path));
            draft_.relate(other.path, Role::shadowed);
            propose_library_path(draft_, directory_of(other.path), "Or have the loader find that copy first");
            propose_preload(draft_, other.path, "Or load that copy first");
            return;
        }
    }

    const Inquiry& inquiry_;
    const Refusal& refusal_;
    std::string place_;
    Draft draft_;
};

}  // namespace

Draft refused_file(const Inquiry& inquiry, const Refusal& refusal) { return RefusalWriter(inquiry, refusal).write(); }

}  // namespace libdoctor
