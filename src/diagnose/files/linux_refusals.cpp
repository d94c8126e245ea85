// Sound files that Linux, glibc or musl will not load.
#include <fmt/format.h>

#include "diagnose/files/rules.h"
#include "diagnose/fixes/proposals.h"
#include "knowledge/libraries.h"
#include "support/escape.h"

namespace libdoctor {
namespace {

void propose_loading_at_start(RefusedFile& refused) {
    propose_preload(refused.draft, refused.path, "As a workaround, preload it");
}

}  // namespace

void explain_other_system(RefusedFile& refused) {
    refused.state(Code::not_loadable, Cause::platform,
                  fmt::format("was built for {}, not for Linux", refused.refusal.detail));
    refused.draft.advise(FixKind::install, "Get or build its Linux version");
}

void explain_executable(RefusedFile& refused) {
    refused.state(Code::not_loadable, Cause::executable,
                  "is a program, and glibc does not load a program as a library");
    refused.draft.propose({.summary = "Relink it as a library, without -pie", .flags = "-shared -fPIC"});
}

void explain_no_dlopen(RefusedFile& refused) {
    refused.state(Code::not_loadable, Cause::no_dlopen,
                  "was linked with -z nodlopen, so it loads only when a program starts");
    refused.draft.advise(FixKind::rebuild, "Relink it without -z nodlopen, or link the program to it");
    propose_loading_at_start(refused);
}

void explain_executable_stack(RefusedFile& refused) {
    const std::string& setting = refused.refusal.detail;
    refused.state(Code::not_loadable, Cause::executable_stack,
                  setting.empty()
                      ? "asks for an executable stack, which dlopen refuses from glibc 2.41"
                      : fmt::format("asks for an executable stack, which {} in GLIBC_TUNABLES forbids", setting));
    refused.draft.explain(
        "The usual reason is an assembly file with no .note.GNU-stack section; the code rarely needs it.");
    refused.draft.propose({.summary = "Relink it with this", .flags = "-Wl,-z,noexecstack"});
    if (refused.is_target()) propose_editing(refused.draft, refused.context, {});
    if (!setting.empty() || refused.context.runtime().features.forces_executable_stack) {
        // The last setting of a name counts.
        refused.draft.propose({FixKind::environment, "As a workaround, allow it. This turns off a security protection"},
                              [value = setting.empty() ? 2 : 1](Launch& launch) {
                                  std::string& list = launch.environment.edit()["GLIBC_TUNABLES"];
                                  list += fmt::format("{}glibc.rtld.execstack={}", list.empty() ? "" : ":", value);
                              });
        refused.draft.proposals.back().remedy = Remedy::workaround;
    }
    if (setting.empty()) propose_loading_at_start(refused);
}

void explain_noexec_mount(RefusedFile& refused) {
    refused.state(Code::not_loadable, Cause::noexec_mount,
                  "is on a file system that is mounted noexec, where no code may run");
    refused.draft.advise(
        FixKind::command,
        "Put it on another file system. If a program unpacks it there, set TMPDIR (for Java, java.io.tmpdir)");
    refused.draft.advise_on(refused.path, "Or remount that file system with exec",
                            fmt::format("{}mount -o remount,exec \"$(stat -c %m {})\"", refused.context.as_root(),
                                        shell_path(refused.path)));
}

void explain_cpu_level(RefusedFile& refused) {
    const std::string present =
        refused.refusal.amount > 1 ? fmt::format("x86-64-v{}", refused.refusal.amount) : "x86-64";
    refused.state(Code::not_loadable, Cause::cpu_level,
                  fmt::format("needs a processor of level {}, and this one is {}", refused.refusal.detail, present));
    refused.draft.propose({.summary = "Rebuild it for this level, with a toolchain that was not built for a higher one",
                           .flags = "-march=" + present});
    refused.draft.advise(FixKind::install,
                         "Or use a newer processor. In a virtual machine, pass the host's CPU model through");
}

void explain_static_tls(RefusedFile& refused) {
    if (is_sanitizer(refused.path)) return explain_sanitizer_not_first(refused);
    refused.state(Code::not_loadable, Cause::static_tls,
                  "has thread-local data that must be placed when the program starts: " + refused.refusal.detail);
    if (const std::string_view audit = refused.context.variable("LD_AUDIT"); !audit.empty()) {
        refused.draft.explain("LD_AUDIT is set, so the loader reserves that space before it has seen any library.");
        refused.draft.propose({FixKind::environment, "Unset LD_AUDIT"},
                              [](Launch& launch) { launch.environment.edit().erase("LD_AUDIT"); });
    } else {
        refused.draft.explain("It works when a program links to it, but not with dlopen.");
        propose_loading_at_start(refused);
    }
    if (refused.context.runtime().features.has_tls_tunables) {
        refused.draft.propose({FixKind::environment, "As a workaround, make the loader reserve more space"},
                              prepend_to("GLIBC_TUNABLES", fmt::format("glibc.rtld.optional_static_tls={}",
                                                                       refused.refusal.amount + 4096)));
        refused.draft.proposals.back().remedy = Remedy::workaround;
    }
    refused.draft.propose(
        {.summary = "Recompile it and the code that uses it with this TLS model, instead of initial-exec",
         .flags = "-fPIC -ftls-model=global-dynamic"});
}

void explain_sanitizer_not_first(RefusedFile& refused) {
    refused.state(Code::not_loadable, Cause::sanitizer_order,
                  "is a sanitizer's runtime, and must be the first library that the program loads");
    refused.draft.explain(
        "Something was built with -fsanitize, and the program itself was not, or another library comes before it.");
    propose_preload(refused.draft, refused.path, "Load the runtime first");
    refused.draft.advise(FixKind::rebuild,
                         "Link the program with the same -fsanitize option, or build everything without it");
}

void explain_token_in_privileged_program(RefusedFile& refused) {
    refused.state(Code::library_not_found, Cause::environment_ignored,
                  fmt::format("asks for {}, and a program with extra rights may not use $ variables in such names",
                              refused.refusal.detail));
    refused.draft.advise(FixKind::rebuild, "Relink it against the library's soname, with an absolute -rpath");
}

void explain_copied_protected_symbol(RefusedFile& refused) {
    refused.state(Code::not_loadable, Cause::platform,
                  fmt::format("keeps its own copy of the variable {}, which the library that owns it forbids",
                              refused.refusal.detail));
    refused.draft.propose({.summary = "Recompile it with this", .flags = "-fPIC"});
}

}  // namespace libdoctor
