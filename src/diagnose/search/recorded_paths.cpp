// A library that is asked for by a path, where nothing is.
#include <fmt/format.h>

#include "diagnose/fixes/proposals.h"
#include "diagnose/search/rules.h"
#include "loader/macos_libraries.h"
#include "support/escape.h"
#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {
namespace {

/// `found` is where the library is, or empty.
void advise_portable_name(FailedSearch& search, const std::string& found) {
    const std::string& name = search.request.name;
    const std::string portable = "@rpath/" + std::string(search.tail());
    const std::string user = search.context.path_of(search.request.requester);
    const std::string change = fmt::format("-change {} {}", shell_word(name), shell_word(portable));
    if (found.empty())
        return advise_install_name_tool(search.draft, "Ship the library beside it, and change the reference",
                                        change + " -add_rpath @loader_path", user);

    search.draft.explain(fmt::format("The library is at {}.", search.context.shown(found)));
    search.draft.relate(search.files().resolved(found), Role::candidate);
    const std::string entry = run_path_entry(search.context, search.request.requester, search.directory_for(found));
    const bool has_entry = contains(search.requester().binary->search_entries(), entry);
    advise_install_name_tool(search.draft, "Change the reference to a relative one",
                             has_entry ? change : change + " -add_rpath " + shell_word(entry), user);
    propose_library_path(search.draft, directory_of(found), "As a workaround, make dyld search there first");
    search.draft.propose({.summary = "For a lasting fix, relink the library with this, and then the file that uses it",
                          .flags = "-install_name " + shell_word(portable)});
    if (search.is_targets_own())
        propose_editing(search.draft, search.context, {portable, name, search.directory_for(found)});
}

}  // namespace

void blame_system_library(FailedSearch& search) {
    if (!search.context.platform().is_system_path(search.request.name)) return;
    const MacosLibraries* listed =
        search.context.launch.sdk.empty() ? macos_libraries_at(search.request.name) : nullptr;
    if (listed == nullptr || listed->is_present())
        search.conclude(Cause::absent, "but the SDK knows no such library of macOS");
    else if (listed->is_trap)
        search.conclude(Cause::absent,
                        fmt::format("which since macOS {} only aborts the process that loads it", listed->gone));
    else
        search.conclude(Cause::absent, listed->gone == "never"
                                           ? "but no release of macOS has a library at that path"
                                           : fmt::format("which macOS has not had since {}", listed->gone));
    search.draft.advise(FixKind::rebuild,
                        "Ship the library with the software, or build for a release of macOS that has it");
}

void blame_install_name(FailedSearch& search) {
    const std::string& name = search.request.name;
    const std::string found = search.similar().usable.empty() ? "" : search.similar().usable[0];
    if (name.starts_with('@') && found.empty()) return;
    for (const std::string& path :
         search.files().glob(join_path(directory_of(name), library_stem(name)) + ".*.dylib")) {
        const BinaryPointer other = is_absolute(name) && found.empty() ? search.context.usable_library(path) : nullptr;
        if (!other) continue;
        search.conclude(Cause::other_version, fmt::format("but that folder now has {}", other->true_name(path)));
        search.draft.relate(path, Role::candidate);
        return search.draft.advise(FixKind::rebuild, fmt::format("Rebuild {} against the installed release",
                                                                 search.context.name(search.request.requester)));
    }
    const bool is_homebrews = matches_any(name, "/opt/homebrew/* /usr/local/opt/* /usr/local/Cellar/* /opt/local/*");
    search.conclude(Cause::build_path, "by that exact path, which does not exist");
    search.draft.explain(
        is_homebrews
            ? "That is where Homebrew or MacPorts had it on the machine that built this. Other Macs need not have it."
            : "The linker records a library's install name, and this one's is a path on the machine that built it.");
    advise_portable_name(search, found);
}

// LC_RPATH serves only the names that start with @rpath/, so another entry would cure nothing.
void blame_bare_install_name(FailedSearch& search) {
    if (has_slash(search.request.name) || search.request.purpose != Purpose::needed || search.similar().usable.empty())
        return;
    search.conclude(Cause::off_path, "by that bare name, which dyld looks for in the working directory");
    advise_portable_name(search, search.similar().usable[0]);
}

void blame_build_path(FailedSearch& search) {
    const SimilarFiles& similar = search.similar();
    const std::string& name = search.request.name;
    search.conclude(Cause::build_path, "by that exact path, which does not exist");
    search.draft.explain(
        fmt::format("No search applies to a name with a slash{}. The linker records the path that it was "
                    "given where a library has no soname.",
                    is_absolute(name) ? "" : ", and this one is relative to the working directory"));
    if (!similar.usable.empty()) {
        search.draft.explain(fmt::format("The library is now at {}.", search.context.shown(similar.usable[0])));
        search.draft.relate(similar.usable[0], Role::candidate);
    }
    search.draft.propose(
        {.summary = fmt::format("Relink {} with a soname, and then the file that uses it", base_name(name)),
         .flags = "-Wl,-soname," + shell_word(base_name(name))});
    if (!similar.usable.empty() && search.is_targets_own())
        propose_editing(search.draft, search.context,
                        {std::string(base_name(name)), name, directory_of(similar.usable[0])});
}

}  // namespace libdoctor
