#include <cerrno>

#include <fmt/format.h>

#include "diagnose/bad_file.h"
#include "diagnose/dyld_advice.h"
#include "diagnose/failed_search.h"
#include "diagnose/packages.h"
#include "diagnose/remedies.h"
#include "diagnose/rules.h"
#include "diagnose/stub_libraries.h"
#include "format/ld_conf.h"
#include "knowledge/libraries.h"
#include "loader/dyld.h"
#include "loader/search_list.h"
#include "support/escape.h"
#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {
namespace {

/// The files around whose names are like the missing one's.
struct Namesakes {
    std::vector<std::string> usable;        ///< Of the very name.
    std::vector<std::string> unusable;      ///< Of the very name, for another architecture.
    std::vector<std::string> same_soname;   ///< The right library under another name.
    std::vector<std::string> other_soname;  ///< Another version of it.
    std::vector<std::string> places;
};

Namesakes find_namesakes(const FailedSearch& search) {
    const std::string_view name = base_name(search.request.name);
    const std::string stem = lowercase(library_stem(name));
    Survey survey = search.inquiry.surroundings.survey(search.inquiry, search.request.requester, Reach::everywhere);
    Namesakes found{.places = std::move(survey.places)};
    for (Survey::File& file : survey.files) {
        const std::string_view other_stem = library_stem(file.path);
        if (other_stem.size() != stem.size() || lowercase(other_stem) != stem) continue;
        const BinaryPointer library = search.inquiry.usable_library(file.path);
        if (library && is_driver_stub(*library)) continue;
        if (base_name(file.path) == name && library)
            found.usable.push_back(std::move(file.path));
        else if (library)
            (base_name(library->soname()) == name ? found.same_soname : found.other_soname)
                .push_back(std::move(file.path));
        else if (const FilePointer other = search.inquiry.loader.store().peek(search.files(), file.path).or_empty();
                 base_name(file.path) == name && other && other->any_binary() != nullptr &&
                 other->binary_for(search.inquiry.runtime().architecture) == nullptr)
            found.unusable.push_back(std::move(file.path));
    }
    return found;
}

bool was_searched(const FailedSearch& search, const std::string& directory) {
    return std::ranges::any_of(search.request.attempts, [&](const Attempt& attempt) {
        return !attempt.path.empty() && search.files().is_same_file(directory_of(attempt.path), directory);
    });
}

bool is_listed_for_cache(const FailedSearch& search, const std::string& directory) {
    return search.inquiry.runtime().libc == Libc::glibc &&
           std::ranges::any_of(read_ld_conf(search.files()), [&](const std::string& listed) {
               return search.files().is_same_file(listed, directory);
           });
}

void advise_ldconfig(const FailedSearch& search, std::string summary) {
    search.draft.advise(FixKind::command, std::move(summary), fmt::format("{}ldconfig", search.inquiry.as_root()));
}

void advise_package(const FailedSearch& search, const std::string& summary) {
    std::string command =
        search.inquiry.launch.is_macos() ? "" : package_search_command(search.files(), search.request.name);
    const std::string sentence = command.empty() ? summary : summary + ". This finds its name";
    search.draft.advise(FixKind::install, sentence, std::move(command));
}

bool blame_driver(const FailedSearch& search) {
    const Driver* driver = driver_of(search.request.name);
    if (driver == nullptr) return false;
    search.conclude(Cause::driver, fmt::format("which comes with {}, and the loader finds none here", driver->name));
    search.draft.explain("It must match the kernel's driver, so no toolkit, wheel or image may bring its own.");
    search.draft.advise(FixKind::install, std::string(driver->on_the_machine));
    search.draft.advise(FixKind::command, std::string(driver->in_a_container));
    return true;
}

void blame_build_path(const FailedSearch& search, const Namesakes& namesakes) {
    const std::string& name = search.request.name;
    search.conclude(Cause::build_path, "by that very path, and nothing is there");
    search.draft.explain(
        fmt::format("No search applies to a name with a slash{}. The linker records the path that it was "
                    "given where a library has no soname.",
                    is_absolute(name) ? "" : ", and this one counts from the working directory"));
    if (!namesakes.usable.empty()) {
        search.draft.explain(fmt::format("The library is now at {}.", namesakes.usable[0]));
        search.draft.relate(namesakes.usable[0], Role::candidate);
    }
    search.draft.propose({.summary = fmt::format("Link {} with a soname, and then its user again", base_name(name)),
                          .flags = "-Wl,-soname," + shell_word(base_name(name))});
    if (!namesakes.usable.empty() && search.request.requester == search.inquiry.target())
        propose_mending(search.draft, search.inquiry,
                        {std::string(base_name(name)), name, directory_of(namesakes.usable[0])});
}

bool blame_uninherited_path(const FailedSearch& search) {
    if (search.inquiry.launch.is_macos()) return false;  // dyld inherits them all.
    const Process& process = search.inquiry.process;
    const ObjectId requester = search.request.requester;
    std::vector<ObjectId> above = chain_to(process, requester);
    add_once(above, main_program);
    for (const ObjectId id : above) {
        if (id == requester) continue;
        for (const std::string_view entry : split_words(process[id].elf().search_path(), ":")) {
            const std::string directory = with_origin(entry, process[id].origin);
            const std::string path = join_path(directory, search.request.name);
            if (!search.inquiry.usable_library(path)) continue;
            const bool is_runpath = process[id].elf().runpath().has_value();
            search.conclude(Cause::runpath_not_inherited,
                            fmt::format("which only the {} of {} leads to", is_runpath ? "RUNPATH" : "RPATH",
                                        search.inquiry.name(id)));
            search.draft.explain(is_runpath ? "A RUNPATH serves a file's own needs, and not those of its libraries."
                                            : "A file that has a RUNPATH makes no use of the RPATH of those above it.");
            search.point_to(search.files().tidy(path));
            if (is_runpath && !process[requester].elf().runpath())
                search.draft.propose(
                    {.summary = fmt::format("Or link {} with an RPATH, which is inherited", search.inquiry.name(id)),
                     .flags = "-Wl,--disable-new-dtags"});
            return true;
        }
    }
    return false;
}

bool blame_stale_cache(const FailedSearch& search, const Namesakes& namesakes) {
    const Runtime& runtime = search.inquiry.runtime();
    const auto gone = std::ranges::find_if(search.request.attempts, [](const Attempt& attempt) {
        return attempt.via == Via::cache && !attempt.path.empty() && attempt.error == ENOENT;
    });
    const auto listed = std::ranges::find_if(
        namesakes.usable, [&](const std::string& path) { return is_listed_for_cache(search, directory_of(path)); });
    if (listed != namesakes.usable.end()) {
        search.conclude(Cause::stale_cache,
                        fmt::format("which is at {}, but {} {}", *listed, runtime.cache_path,
                                    runtime.cache.is_damaged() ? "is damaged" : "does not know that"));
        search.draft.explain(
            "ld.so.conf lists the directory, but the loader reads only the cache that ldconfig makes of it.");
        advise_ldconfig(search, "Bring the cache up to date");
        search.point_to(*listed);
    } else if (gone != search.request.attempts.end() && namesakes.usable.empty()) {
        search.conclude(Cause::stale_cache,
                        fmt::format("but {} points to {}, which is gone", runtime.cache_path, gone->path));
        advise_ldconfig(search, "Install the library again, and bring the cache up to date");
    }
    return search.draft.finding.cause == Cause::stale_cache;
}

bool blame_missing_link(const FailedSearch& search, const Namesakes& namesakes) {
    for (const std::string& path : namesakes.same_soname) {
        const std::string directory = directory_of(path);
        const bool is_cached = is_listed_for_cache(search, directory);
        const bool is_in_reach = is_cached || was_searched(search, directory);
        if (!is_in_reach && !namesakes.usable.empty()) continue;

        std::string file = search.files().resolved(path);
        if (!search.files().is_same_file(directory_of(file), directory)) file = path;
        search.conclude(Cause::missing_soname_link,
                        fmt::format("which is there as {}, but no link has that name", base_name(file)));
        search.draft.explain(fmt::format("The loader goes by the file's name alone, and does not look into {}.", file));
        if (!is_in_reach) search.draft.explain(fmt::format("The loader must also be told to search {}.", directory));
        search.draft.relate(file, Role::candidate);
        if (is_cached) advise_ldconfig(search, "Have the link made, and the cache brought up to date");
        propose_link(search.draft, search.inquiry, join_path(directory, base_name(search.request.name)),
                     std::string(base_name(file)));
        if (!is_in_reach) propose_run_path(search.draft, search.inquiry, search.request.requester, directory);
        propose_preload(search.draft, file, "Or, without changing any file, load it first");
        return true;
    }
    return false;
}

/// Extensions often count on a framework in the same environment having been imported first.
void explain_python_package(const FailedSearch& search, std::string_view path) {
    const auto parts = split_words(path, "/");
    const auto site = std::ranges::find_if(
        parts, [](std::string_view part) { return matches_any(part, "site-packages dist-packages"); });
    if (parts.end() - site < 3 || !std::ranges::all_of(site[1], is_word_character)) return;
    if (has_part(search.draft.finding.file, fmt::format("/{}/{}/", site[0], site[1]))) return;
    search.draft.explain(fmt::format(
        "That is in the Python package {0}. If {0} loads it, then \"import {0}\" beforehand is enough.", site[1]));
}

bool blame_place(const FailedSearch& search, const Namesakes& namesakes) {
    if (namesakes.usable.empty()) return false;
    search.conclude(Cause::off_path,
                    fmt::format("which is at {}, where the loader does not look", namesakes.usable[0]));
    explain_python_package(search, namesakes.usable[0]);
    search.point_to(namesakes.usable[0]);
    // The nearest copy may be too old, or need more that is missing.
    for (size_t i = 1; i < std::min<size_t>(namesakes.usable.size(), 4); ++i) {
        if (search.files().is_same_file(namesakes.usable[i], namesakes.usable[0])) continue;
        search.draft.relate(namesakes.usable[i], Role::candidate);
        propose_library_path(search.draft, directory_of(namesakes.usable[i]),
                             fmt::format("Have the loader take the copy at {}", namesakes.usable[i]));
    }
    return true;
}

bool blame_foreign_copy(const FailedSearch& search, const Namesakes& namesakes) {
    if (namesakes.unusable.empty()) return false;
    const std::string& path = namesakes.unusable[0];
    const std::string wanted = search.inquiry.runtime().architecture.name();
    search.conclude(Cause::wrong_architecture, fmt::format("but it is installed only for {}, not for {}",
                                                           architecture_at(search.inquiry, path), wanted));
    search.draft.relate(path, Role::candidate);
    search.draft.advise(FixKind::install, fmt::format("Install its package for {} too", wanted));
    return true;
}

bool blame_version(const FailedSearch& search, const Namesakes& namesakes) {
    // No release of the library has a bundled copy's name.
    if (namesakes.other_soname.empty() || is_bundled_name(search.request.name)) return false;
    std::vector<std::string> sonames;
    for (const std::string& path : namesakes.other_soname) {
        const BinaryPointer file = search.inquiry.usable_library(path);
        const std::string_view soname = file ? file->true_name(path) : base_name(path);
        if (contains(sonames, soname)) continue;
        sonames.emplace_back(soname);
        const std::string by_soname = join_path(directory_of(path), soname);
        search.draft.relate(search.files().is_same_file(by_soname, path) ? by_soname : path, Role::candidate);
    }
    const std::string& name = search.request.name;
    const std::string first = search.draft.finding.related[0].path;
    search.conclude(Cause::other_version,
                    fmt::format("but there is only {} (in {})", listed(sonames), directory_of(first)));
    if (sonames[0].starts_with(name + ".")) {
        search.draft.explain("The name without a version is a link that only the development package installs.");
        search.draft.advise(FixKind::rebuild, fmt::format("Ask for {} instead", sonames[0]));
        search.draft.advise(FixKind::install, "Or install the library's -dev or -devel package");
        return true;
    }
    search.draft.explain(
        "A library changes that name when it stops being compatible, so a link between the two is no cure.");
    if (const std::string_view advice = toolkit_advice(name); !advice.empty())
        search.draft.explain(std::string(advice));
    advise_package(search, fmt::format("Install the release that has {}, beside the other", name));
    if (search.request.purpose == Purpose::needed)
        search.draft.advise(FixKind::rebuild, fmt::format("Or build {} again against {}",
                                                          search.inquiry.name(search.request.requester), sonames[0]));
    return true;
}

void conclude_absent(const FailedSearch& search, const Namesakes& namesakes) {
    search.conclude(Cause::absent, "but no such file was found");
    if (!search.is_searched()) {
        if (!namesakes.usable.empty())
            search.draft.explain(fmt::format("There is a file of that name at {}.", namesakes.usable[0]));
        return search.draft.advise(FixKind::command, "See whether the path is spelled right");
    }
    search.draft.finding.searched = namesakes.places;
    if (search.inquiry.runtime().cache.is_damaged())
        search.draft.explain(
            fmt::format("{} is damaged, so the loader does without it.", search.inquiry.runtime().cache_path));
    if (const std::string_view advice = toolkit_advice(search.request.name); !advice.empty())
        search.draft.explain(std::string(advice));
    if (is_bundled_name(search.request.name)) {
        search.draft.explain("The hash in its name marks a copy that auditwheel bundled with a wheel.");
        return search.draft.advise(FixKind::install, "Install the wheel again, or repair it again if you built it");
    }
    advise_package(search, fmt::format("Install the package that has {}", search.tail()));
    search.draft.advise(FixKind::command, "If it is on this machine after all, name its directory with --search");
}

void blame_path(const FailedSearch& search, const Namesakes& namesakes) {
    const std::string& name = search.request.name;
    const bool is_macos = search.inquiry.launch.is_macos();
    if (is_macos && is_system_path(name)) {
        search.conclude(Cause::absent, "but the SDK knows no such library of macOS");
        search.draft.advise(FixKind::rebuild,
                            "Ship the library with the software, or build for a release of macOS that has it");
    } else if (search.request.purpose != Purpose::needed || has_part(name, "$") ||
               (name.starts_with('@') && namesakes.usable.empty())) {
        conclude_absent(search, namesakes);
    } else if (is_macos) {
        blame_install_name(search, namesakes.usable.empty() ? "" : namesakes.usable[0]);
    } else {
        blame_build_path(search, namesakes);
    }
}

void find_cause(const FailedSearch& search) {
    if (blame_ignored_place(search) || blame_unreadable_file(search) || blame_dangling_link(search)) return;
    const Namesakes namesakes = find_namesakes(search);
    if (blame_architecture(search)) {
        if (!namesakes.usable.empty()) search.point_to(namesakes.usable[0]);
    } else if (search.is_searched()) {
        const bool is_explained = blame_mistyped_entry(search) || blame_abandoned_list(search) ||
                                  blame_uninherited_path(search) || blame_missing_link(search, namesakes) ||
                                  blame_stale_cache(search, namesakes) || blame_driver(search) ||
                                  blame_place(search, namesakes) || blame_closed_directory(search) ||
                                  blame_foreign_copy(search, namesakes) || blame_version(search, namesakes);
        if (!is_explained) conclude_absent(search, namesakes);
        if (search.draft.finding.cause == Cause::driver && !namesakes.usable.empty())
            search.point_to(namesakes.usable[0]);
    } else if (!blame_closed_directory(search)) {
        blame_path(search, namesakes);
    }
}

}  // namespace

bool FailedSearch::is_searched() const { return !has_slash(request.name) || request.name.starts_with("@rpath/"); }

std::string_view FailedSearch::tail() const {
    return request.name.starts_with("@rpath/") ? std::string_view(request.name).substr(7) : dyld_tail(request.name);
}

std::string FailedSearch::directory_for(const std::string& path) const {
    return directory_of(path.ends_with(tail()) ? path.substr(0, path.size() - tail().size() + 1) : path);
}

void FailedSearch::conclude(Cause cause, std::string_view rest) const {
    draft.finding.cause = cause;
    draft.finding.message = request.purpose == Purpose::needed
                                ? fmt::format("{} needs {}, {}", inquiry.name(request.requester), request.name, rest)
                                : fmt::format("The loader is asked for {}, {}", request.name, rest);
}

void FailedSearch::point_to(const std::string& path, const std::string& wrong_entry) const {
    if (!has_part(draft.finding.message, path)) draft.explain(fmt::format("The library is at {}.", path));
    draft.relate(path, Role::candidate);
    propose_library_path(draft, directory_of(path), "Add its directory to the search path");
    if (request.purpose != Purpose::needed) return;
    propose_run_path(draft, inquiry, request.requester, directory_for(path));
    // What the target asks for itself is loaded before its libraries ask, so this also serves them.
    propose_mending(draft, inquiry,
                    {.needed = inquiry.launch.is_macos() ? "" : request.name,
                     .directory = directory_for(path),
                     .wrong_entry = wrong_entry});
}

Draft missing_library(const Inquiry& inquiry, const Request& request) {
    const bool is_given_by_path = request.purpose != Purpose::needed && has_slash(request.name);
    if (is_given_by_path && std::ranges::count(request.attempts, Outcome::wrong_architecture, &Attempt::outcome) > 0) {
        Draft draft = wrong_architecture_file(inquiry, inquiry.files().absolute(request.name));
        draft.explain("The loader passes over such a file, and may then say that there is none.");
        return draft;
    }
    Draft draft{
        {.code = Code::library_not_found, .file = inquiry.process[request.requester].path, .library = request.name}};
    if (request.purpose != Purpose::needed)
        draft.finding.file = is_given_by_path ? inquiry.files().absolute(request.name) : request.name;
    find_cause({inquiry, request, draft});
    explain_rpaths({inquiry, request, draft});
    return draft;
}

}  // namespace libdoctor
