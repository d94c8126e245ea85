#include <fmt/format.h>

#include "diagnose/bad_file.h"
#include "diagnose/dyld_advice.h"
#include "diagnose/namesakes.h"
#include "diagnose/remedies.h"
#include "diagnose/rules.h"
#include "knowledge/libraries.h"
#include "loader/dyld.h"
#include "loader/search_list.h"
#include "support/escape.h"
#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {
namespace {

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
    search.advise_package(fmt::format("Install the package that has {}", search.tail()));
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
                                  blame_uninherited_path(search) || blame_missing_soname_link(search, namesakes) ||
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
