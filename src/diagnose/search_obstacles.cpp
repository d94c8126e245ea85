#include <cerrno>

#include <fmt/format.h>

#include "diagnose/bad_file.h"
#include "diagnose/failed_search.h"
#include "diagnose/remedies.h"
#include "diagnose/search_entries.h"
#include "loader/search_list.h"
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

void explain_ignored_environment(const FailedSearch& search, const Attempt& attempt, const std::string& path) {
    const bool is_variable =
        attempt.via == Via::library_path || attempt.via == Via::dyld_path || attempt.via == Via::dyld_fallback;
    const std::string rule = is_variable ? std::string(name_of(attempt.via)) : "the entry " + attempt.entry;
    search.conclude(Cause::environment_ignored, fmt::format("which is at {}, but {} is ignored", path, rule));
    search.draft.explain(fmt::format(
        "{} {}, and so the loader trusts no place that a user could choose.", search.inquiry.name(main_program),
        search.inquiry.launch.is_macos() ? "is restricted (hardened runtime, setuid, or a part of macOS)"
                                         : "runs with extra rights (setuid, setgid or file capabilities)"));
    search.draft.relate(path, Role::candidate);
    propose_run_path(search.draft, search.inquiry, search.request.requester, directory_of(path));
    propose_mending(search.draft, search.inquiry,
                    {.needed = search.request.name, .directory = search.directory_for(path)});
    if (search.inquiry.runtime().libc == Libc::glibc)
        search.draft.advise(FixKind::command, "Or list the directory for the whole system",
                            fmt::format("printf '%s\\n' {0} | {1}tee -a /etc/ld.so.conf.d/local.conf && {1}ldconfig",
                                        shell_word(directory_of(path)), search.inquiry.as_root()));
}

}  // namespace

bool blame_architecture(const FailedSearch& search) {
    const Attempt* attempt =
        find_attempt(search, [](auto& each) { return each.outcome == Outcome::wrong_architecture; });
    if (attempt == nullptr) return false;
    const std::string path = search.files().tidy(attempt->path);
    const std::string wanted = search.inquiry.runtime().architecture.name();
    search.conclude(Cause::wrong_architecture, fmt::format("but {} was built for {}, not for {}", path,
                                                           architecture_at(search.inquiry, path), wanted));
    search.draft.explain("The loader passes over such a file, and may then say that there is none.");
    search.draft.relate(path, Role::candidate);
    search.draft.advise(FixKind::install, fmt::format("Install or build {} for {}", base_name(path), wanted));
    return true;
}

bool blame_unreadable_file(const FailedSearch& search) {
    const Attempt* attempt =
        find_attempt(search, [&](auto& each) { return each.error == EACCES && search.files().is_file(each.path); });
    if (attempt == nullptr) return false;
    const std::string path = search.files().tidy(attempt->path);
    search.conclude(Cause::permission, fmt::format("but this user may not read {}", path));
    search.draft.relate(path, Role::candidate);
    search.draft.advise(FixKind::command, "Let everybody read it",
                        fmt::format("{}chmod a+r {}", search.inquiry.as_root(), shell_path(path)));
    return true;
}

bool blame_closed_directory(const FailedSearch& search) {
    const Attempt* attempt = find_attempt(search, [](auto& each) { return each.error == EACCES; });
    if (attempt == nullptr) return false;
    std::string closed = search.files().tidy(attempt->path);
    if (const auto link = search.files().read_link(closed)) closed = normalize(join_path(directory_of(closed), *link));
    while (closed != "/" && !search.files().status(closed)) closed = directory_of(closed);
    search.conclude(Cause::permission, fmt::format("but this user may not look into {}", closed));
    search.draft.explain(
        fmt::format("The loader is sent there by {}. Whether the library is inside cannot be seen from here.",
                    describe_rule(search.inquiry, *attempt)));
    search.draft.advise(FixKind::command, "Open the directory to everybody",
                        fmt::format("{}chmod a+rx {}", search.inquiry.as_root(), shell_path(closed)));
    return true;
}

bool blame_dangling_link(const FailedSearch& search) {
    const Attempt* attempt = find_attempt(search, [&](const Attempt& each) {
        return (each.error == ENOENT || each.error == ELOOP || each.error == ENOTDIR) &&
               each.outcome == Outcome::unopened && search.files().read_link(each.path);
    });
    if (attempt == nullptr) return false;
    const std::string link = search.files().tidy(attempt->path);
    const std::string target = search.files().read_link(link).or_empty();
    search.conclude(Cause::dangling_link,
                    fmt::format("but {} is a link to {}, which {}", link, target,
                                attempt->error == ELOOP ? "leads round in a loop" : "does not exist"));
    search.draft.relate(link, Role::candidate);
    // A link that names the builder's directory often has its file right beside it.
    const std::string name(base_name(target));
    if (search.files().is_file(join_path(directory_of(link), name)))
        propose_link(search.draft, search.inquiry, link, name);
    search.draft.advise(FixKind::install, "Install the library again, or copy it with cp -L, which follows links");
    return true;
}

bool blame_ignored_place(const FailedSearch& search) {
    const Attempt* attempt = find_attempt(search, [&](const Attempt& each) {
        return each.outcome >= Outcome::ignored_for_privilege && search.inquiry.usable_library(each.path);
    });
    if (attempt == nullptr) return false;
    const std::string path = search.files().tidy(attempt->path);
    if (attempt->outcome == Outcome::ignored_for_privilege) {
        explain_ignored_environment(search, *attempt, path);
        return true;
    }
    if (attempt->outcome == Outcome::ignored_for_flag) {
        search.conclude(Cause::off_path, fmt::format("which is at {}, where the loader may not look", path));
        search.draft.explain("The file was linked with -z nodefaultlib, which rules out the system's directories.");
    } else {
        search.conclude(Cause::bad_search_path,
                        fmt::format("but {} is ignored", describe_rule(search.inquiry, *attempt)));
        search.draft.explain("musl knows no $ word but $ORIGIN, and drops the whole list if it holds another.");
    }
    search.point_to(path);
    return true;
}

bool blame_abandoned_list(const FailedSearch& search) {
    if (search.inquiry.launch.is_macos()) return false;
    const auto& attempts = search.request.attempts;
    for (const Attempt& attempt : attempts) {
        if (attempt.error == 0 || attempt.error == ENOENT || attempt.error == EACCES || attempt.entry.empty()) continue;
        const std::string_view list = attempt.via == Via::library_path
                                          ? search.inquiry.variable("LD_LIBRARY_PATH")
                                          : search.inquiry.process[attempt.owner].elf().search_path();
        for (const std::string_view entry : split_words(list, ":")) {
            const std::string origin = attempt.owner == no_object ? "" : search.inquiry.process[attempt.owner].origin;
            const std::string path = join_path(with_origin(entry, origin), search.request.name);
            if (!search.inquiry.usable_library(path)) continue;
            search.conclude(Cause::bad_search_path, fmt::format("but the loader gives up on {} at the entry \"{}\"",
                                                                describe_rule(search.inquiry, attempt), attempt.entry));
            search.draft.explain(fmt::format("Opening {} fails with \"{}\", so it never gets to {}.", attempt.path,
                                             error_text(attempt.error), entry));
            search.point_to(search.files().tidy(path));
            return true;
        }
    }
    return false;
}

bool blame_mistyped_entry(const FailedSearch& search) {
    for (const Attempt& attempt : search.request.attempts) {
        const bool recorded = attempt.owner != no_object && attempt.via != Via::library_path;
        if (!recorded && attempt.via != Via::library_path && attempt.via != Via::dyld_path) continue;
        const std::string& origin = search.inquiry.process[recorded ? attempt.owner : main_program].origin;
        for (const IntendedEntry& guess : intended_entries(attempt.entry, recorded, search.inquiry.launch)) {
            const std::string path = join_path(with_origin(search.inquiry.launch, guess.entry, origin), search.tail());
            if (!search.inquiry.usable_library(path)) continue;
            search.conclude(Cause::bad_search_path,
                            fmt::format("but {} holds \"{}\" where {} was meant",
                                        describe_rule(search.inquiry, attempt), attempt.entry, guess.entry));
            search.draft.explain(guess.reason);
            if (!recorded)
                search.draft.propose(
                    {FixKind::environment, "Correct the entry"},
                    [wrong = attempt.entry, right = directory_of(search.files().tidy(path))](Launch& launch) {
                        remove_from_library_path(wrong)(launch);
                        prepend_to(std::string(launch.library_path_variable()), right)(launch);
                    });
            search.point_to(search.files().tidy(path), attempt.owner == search.inquiry.target() ? attempt.entry : "");
            return true;
        }
    }
    return false;
}

}  // namespace libdoctor
