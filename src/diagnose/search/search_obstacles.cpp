
#include <fmt/format.h>

#include "diagnose/core/search_paths.h"
#include "diagnose/files/files.h"
#include "diagnose/fixes/proposals.h"
#include "diagnose/search/rules.h"
#include "support/escape.h"
#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {
namespace {

template <class Condition>
const Attempt* find_attempt(const FailedSearch& search, Condition condition) {
    const auto found = std::ranges::find_if(search.request.attempts, condition);
    return found == search.request.attempts.end() ? nullptr : &*found;
}

void explain_ignored_environment(FailedSearch& search, const Attempt& attempt, const std::string& path) {
    const bool is_variable =
        attempt.via == Via::library_path || attempt.via == Via::dyld_path || attempt.via == Via::dyld_fallback;
    const std::string rule = is_variable ? std::string(name_of(attempt.via)) : "the entry " + attempt.entry;
    search.conclude(Cause::environment_ignored,
                    fmt::format("which is at {}, but {} is ignored", search.context.shown(path), rule));
    search.draft.explain(fmt::format("{} {}, so the loader ignores locations that a user could control.",
                                     search.context.name(main_program), search.context.platform().is_privileged));
    search.draft.relate(path, Role::candidate);
    propose_run_path(search.draft, search.context, search.request.requester, directory_of(path));
    propose_editing(search.draft, search.context,
                    {.needed = search.request.name, .directory = search.directory_for(path)});
    if (search.context.runtime().libc == Libc::glibc)
        search.draft.advise_on(path, "List the directory for the whole system",
                               fmt::format("printf '%s\\n' {0} | {1}tee -a /etc/ld.so.conf.d/local.conf && {1}ldconfig",
                                           shell_word(directory_of(path)), search.context.as_root()));
}

}  // namespace

void blame_architecture(FailedSearch& search) {
    const Attempt* attempt =
        find_attempt(search, [](auto& each) { return each.outcome == Outcome::wrong_architecture; });
    if (attempt == nullptr) return;
    const std::string path = search.files().tidy(attempt->path);
    const std::string wanted = search.context.runtime().architecture.name();
    search.conclude(Cause::wrong_architecture,
                    fmt::format("but {} was built for {}, not for {}", search.context.shown(path),
                                architecture_at(search.context, path), wanted));
    search.draft.explain("The loader skips such a file, and may then report that it does not exist.");
    search.draft.relate(path, Role::candidate);
    search.draft.advise(FixKind::install, fmt::format("Install or build {} for {}", base_name(path), wanted));
    if (!search.similar().usable.empty()) search.point_to(search.similar().usable[0]);
}

void blame_kernel(FailedSearch& search) {
    const Attempt* attempt = find_attempt(search, [](auto& each) { return each.outcome == Outcome::wrong_kernel; });
    if (attempt == nullptr) return;
    const std::string path = search.files().tidy(attempt->path);
    const BinaryPointer library = search.context.usable_library(path);
    const std::string least = library ? library->minimum_os() : "";
    search.conclude(Cause::wrong_kernel, fmt::format("but {} is marked as needing {}", search.context.shown(path),
                                                     least.empty() ? "the kernel of another system"
                                                                   : fmt::format("Linux kernel {} or newer", least)));
    search.draft.explain("Before 2.36, glibc skips such a file, and then reports that it does not exist.");
    search.draft.relate(path, Role::candidate);
    if (!search.context.variable("LD_ASSUME_KERNEL").empty())
        search.draft.propose({FixKind::environment, "Unset LD_ASSUME_KERNEL"},
                             [](Launch& launch) { launch.environment.edit().erase("LD_ASSUME_KERNEL"); });
    search.draft.advise(FixKind::install,
                        "Use a build for this kernel, or a machine with a newer one. A container does not help");
    search.draft.advise_on(path, "Remove the mark. Calls that this kernel lacks will then fail at run time",
                           "strip --remove-section=.note.ABI-tag " + shell_path(path));
    search.draft.proposals.back().replaces = path;
}

void blame_unreadable_file(FailedSearch& search) {
    const Attempt* attempt = find_attempt(
        search, [&](auto& each) { return each.error == Errno::access_denied && search.files().is_file(each.path); });
    if (attempt == nullptr) return;
    const std::string path = search.files().tidy(attempt->path);
    search.conclude(Cause::permission, fmt::format("but this user may not read {}", search.context.shown(path)));
    search.draft.relate(path, Role::candidate);
    search.draft.advise_on(path, "Make it readable for everyone",
                           fmt::format("{}chmod a+r {}", search.context.as_root(), shell_path(path)));
}

void blame_closed_directory(FailedSearch& search) {
    const Attempt* attempt = find_attempt(search, [](auto& each) { return each.error == Errno::access_denied; });
    if (attempt == nullptr) return;
    std::string closed = search.files().tidy(attempt->path);
    if (const auto link = search.files().read_link(closed)) closed = normalize(join_path(directory_of(closed), *link));
    while (closed != "/" && !search.files().status(closed)) closed = directory_of(closed);
    search.conclude(Cause::permission, fmt::format("but this user may not look into {}", search.context.shown(closed)));
    search.draft.explain(
        fmt::format("The loader searches there because of {}. Whether the library is inside is unknown.",
                    describe_rule(search.context, *attempt)));
    search.draft.advise_on(closed, "Make the directory readable for everyone",
                           fmt::format("{}chmod a+rx {}", search.context.as_root(), shell_path(closed)));
}

void blame_dangling_link(FailedSearch& search) {
    const Attempt* attempt = find_attempt(search, [&](const Attempt& each) {
        return (each.error == Errno::no_entry || each.error == Errno::link_loop ||
                each.error == Errno::not_directory) &&
               each.outcome == Outcome::unopened && search.files().read_link(each.path);
    });
    if (attempt == nullptr) return;
    const std::string link = search.files().tidy(attempt->path);
    const std::string target = search.files().read_link(link).or_empty();
    search.conclude(Cause::dangling_link,
                    fmt::format("but {} is a link to {}, which {}", search.context.shown(link), target,
                                attempt->error == Errno::link_loop ? "is part of a loop" : "does not exist"));
    search.draft.relate(link, Role::candidate);
    // A link that names the builder's directory often has its file right beside it.
    const std::string name(base_name(target));
    if (search.files().is_file(join_path(directory_of(link), name)))
        propose_link(search.draft, search.context, link, name);
    search.draft.advise(FixKind::install, "Reinstall the library, or copy it with cp -L, which follows links");
}

void blame_ignored_place(FailedSearch& search) {
    const Attempt* attempt = find_attempt(search, [&](const Attempt& each) {
        return each.outcome >= Outcome::ignored_for_privilege && search.context.usable_library(each.path);
    });
    if (attempt == nullptr) return;
    const std::string path = search.files().tidy(attempt->path);
    if (attempt->outcome == Outcome::ignored_for_privilege) {
        explain_ignored_environment(search, *attempt, path);
        return;
    }
    if (attempt->outcome == Outcome::ignored_for_flag) {
        search.conclude(Cause::off_path,
                        fmt::format("which is at {}, where the loader may not look", search.context.shown(path)));
        search.draft.explain("The file was linked with -z nodefaultlib, which rules out the system's directories.");
        return search.lead_to(path);
    }
    search.conclude(Cause::bad_search_path, fmt::format("but {} is ignored", describe_rule(search.context, *attempt)));
    search.draft.explain(
        "musl only understands $ORIGIN. It ignores the whole list if that contains another $ variable.");
    search.point_to(path);
}

void blame_abandoned_list(FailedSearch& search) {
    const auto& attempts = search.request.attempts;
    for (const Attempt& attempt : attempts) {
        if (attempt.error == Errno::none || attempt.error == Errno::no_entry || attempt.error == Errno::access_denied ||
            attempt.entry.empty())
            continue;
        const Object* owner = attempt.owner == no_object ? nullptr : &search.context.process[attempt.owner.value()];
        const bool is_recorded = owner != nullptr && attempt.via != Via::library_path;
        for (const std::string_view entry :
             is_recorded ? owner->binary->search_entries() : search.context.library_path()) {
            const std::string path =
                join_path(search.context.platform().with_origin(entry, owner == nullptr ? "" : owner->origin),
                          search.request.name);
            if (entry.empty() || !search.context.usable_library(path)) continue;
            search.conclude(Cause::bad_search_path, fmt::format("but the loader gives up on {} at the entry \"{}\"",
                                                                describe_rule(search.context, attempt), attempt.entry));
            search.draft.explain(fmt::format("Opening {} fails with \"{}\", so it never gets to {}.",
                                             search.context.shown(attempt.path), error_text(attempt.error), entry));
            search.point_to(search.files().tidy(path));
            return;
        }
    }
}

void blame_uninherited_path(FailedSearch& search) {
    const Process& process = search.context.process;
    const ObjectId requester = search.request.requester;
    std::vector<ObjectId> above = chain_to(process, requester);
    add_once(above, main_program);
    for (const ObjectId id : above) {
        if (id == requester) continue;
        for (const std::string_view entry : process[id].binary->search_entries()) {
            const std::string directory = search.context.platform().with_origin(entry, process[id].origin);
            const std::string path = join_path(directory, search.request.name);
            if (entry.empty() || !search.context.usable_library(path)) continue;
            const bool is_runpath = process[id].binary->has_runpath();
            search.conclude(Cause::runpath_not_inherited,
                            fmt::format("which only the {} of {} leads to", is_runpath ? "RUNPATH" : "RPATH",
                                        search.context.name(id)));
            search.draft.explain(is_runpath ? "A RUNPATH applies only to the libraries that a file links to directly."
                                            : "A file that has a RUNPATH ignores the RPATH of the files that load it.");
            search.point_to(search.files().tidy(path));
            if (is_runpath && !process[requester].binary->has_runpath())
                search.draft.propose(
                    {.summary = fmt::format("Link {} with an RPATH, which is inherited", search.context.name(id)),
                     .flags = "-Wl,--disable-new-dtags"});
            return;
        }
    }
}

}  // namespace libdoctor
