// Sound files that macOS will not load.
#include <fmt/format.h>

#include "diagnose/files/files.h"
#include "diagnose/files/rules.h"
#include "diagnose/fixes/proposals.h"
#include "support/escape.h"
#include "support/paths.h"

namespace libdoctor {
namespace {

void advise_signing(RefusedFile& refused, std::string_view predicate) {
    refused.state(Code::not_loadable, Cause::signature, predicate);
    refused.draft.advise_on(refused.path, "Sign it again. An ad hoc signature is enough",
                            signing_command(refused.path));
}

}  // namespace

Draft duplicate_rpath(const Context& context, const std::string& path, std::string_view entry) {
    Draft draft{{.code = Code::not_loadable,
                 .cause = Cause::platform,
                 .file = path,
                 .message = fmt::format("{} has a duplicate LC_RPATH, {}", base_name(path), entry)}};
    draft.explain("From macOS 15.4, dyld refuses that in files that were built with a new enough SDK.");
    advise_install_name_tool(draft, "Remove one of the two", "-delete_rpath " + shell_word(entry),
                             context.files().tidy(path));
    return draft;
}

void explain_other_apple_platform(RefusedFile& refused) {
    refused.state(Code::not_loadable, Cause::platform, "was built for " + refused.refusal.detail);
    refused.draft.advise(FixKind::rebuild, "Build it for the program's platform. A matching processor is not enough");
}

void explain_not_a_dylib(RefusedFile& refused) {
    refused.state(Code::not_loadable, Cause::executable,
                  fmt::format("is {}, and only a dylib can be linked to", refused.refusal.detail));
    refused.draft.propose({.summary = "Relink it with this", .flags = "-dynamiclib"});
}

void explain_missing_signature(RefusedFile& refused) {
    advise_signing(refused, "has no code signature, and Apple silicon runs nothing without one");
}

void explain_stale_signature(RefusedFile& refused) {
    advise_signing(
        refused, "was changed after it was signed. Apple silicon kills the process, with no message but \"Killed: 9\"");
    if (refused.is_target()) propose_editing(refused.draft, refused.context, {.sign_again = true});
}

void explain_other_team(RefusedFile& refused) {
    refused.state(Code::not_loadable, Cause::signature, refused.refusal.detail);
    refused.draft.explain(
        "A program with the hardened runtime loads only Apple's libraries and those of its own team.");
    refused.draft.advise(FixKind::rebuild, "Sign the program and the library with one Developer ID");
    refused.draft.advise(FixKind::rebuild,
                         "Sign the program with the entitlement com.apple.security.cs.disable-library-validation");
}

void explain_duplicate_rpath(RefusedFile& refused) {
    refused.draft = duplicate_rpath(refused.context, refused.refusal.path, refused.refusal.detail);
    refused.draft.repair = Repair();  // Any edit drops the repeats.
}

void explain_strict_structure(RefusedFile& refused) {
    refused.state(Code::not_loadable, Cause::platform, "is refused by dyld from macOS 15.4: " + refused.refusal.detail);
    refused.draft.advise(FixKind::rebuild, "Relink it with a recent linker and its default options");
}

}  // namespace libdoctor
