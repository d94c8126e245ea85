#include <fmt/format.h>

#include "diagnose/files/files.h"
#include "diagnose/search/rules.h"
#include "knowledge/libraries.h"
#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {
namespace {

/// With tokens in names, and lists that are inherited, the paths are hard to work out.
void list_paths_tried(const FailedSearch& search) {
    const Request& request = search.request;
    if (request.name.starts_with("@rpath/") && std::ranges::count(request.attempts, Via::lc_rpath, &Attempt::via) == 0)
        search.draft.explain("Neither it nor anything that loads it has an LC_RPATH, so @rpath stands for nothing.");
    std::vector<std::string> tried;
    for (const Attempt& attempt : request.attempts) add_once(tried, attempt.path);
    for (const std::string& path : tried) search.draft.explain("Tried: " + search.context.shown(path));
}

}  // namespace

void blame_driver(FailedSearch& search) {
    const Driver* driver = driver_of(search.request.name);
    if (driver == nullptr) return;
    // The driver is installed, and only this name of it is not in the cache.
    for (const std::string& path : search.similar().usable)
        if (const BinaryPointer library = search.context.usable_library(path);
            library && !search.context.runtime().cache.entries_named(library->soname()).empty())
            return;
    search.conclude(Cause::driver, fmt::format("which comes with {}, and no driver was found", driver->name));
    search.draft.explain("It must match the kernel's driver, so toolkits, wheels and images do not include it.");
    search.draft.advise(FixKind::install, std::string(driver->on_the_machine));
    search.draft.advise(FixKind::command, std::string(driver->in_a_container));
    if (!search.similar().usable.empty()) search.point_to(search.similar().usable[0]);
}

void blame_absence(FailedSearch& search) {
    const SimilarFiles& similar = search.similar();
    search.conclude(Cause::absent, "but no such file was found");
    if (!search.is_searched()) {
        if (!similar.usable.empty())
            search.draft.explain(
                fmt::format("There is a file of that name at {}.", search.context.shown(similar.usable[0])));
        return search.draft.advise(FixKind::command, similar.usable.empty()
                                                         ? "Check the spelling of the path"
                                                         : "Use that path, or open the library by its name alone");
    }
    search.draft.finding.searched = similar.places;
    if (search.context.runtime().cache.is_damaged())
        search.draft.explain(
            fmt::format("{} is damaged, so the loader does without it.", search.context.runtime().cache_path));
    if (const std::string_view advice = toolkit_advice(search.request.name); !advice.empty())
        search.draft.explain(std::string(advice));
    if (is_bundled_name(search.request.name)) {
        search.draft.explain("The hash in its name marks a copy that auditwheel bundled with a wheel.");
        return search.draft.advise(FixKind::install, "Reinstall the wheel, or repair it again if you built it");
    }
    search.advise_package(fmt::format("Install the package that has {}", search.tail()));
    search.draft.advise(FixKind::command, "If it is somewhere else on this machine, name that directory with --search");
}

Draft missing_library(const Context& context, const Request& request) {
    const bool is_given_by_path = request.purpose != Purpose::needed && has_slash(request.name);
    if (is_given_by_path && std::ranges::count(request.attempts, Outcome::wrong_architecture, &Attempt::outcome) > 0) {
        Draft draft = wrong_architecture_file(context, context.files().absolute(request.name));
        draft.explain("The loader skips such a file, and may then report that it does not exist.");
        return draft;
    }
    Draft draft{
        {.code = Code::library_not_found, .file = context.process[request.requester].path, .library = request.name}};
    if (request.purpose != Purpose::needed)
        draft.finding.file = is_given_by_path ? context.files().absolute(request.name) : request.name;
    FailedSearch search(context, request, draft);
    apply_rules(search_rules, search);
    if (context.platform().has_install_names) list_paths_tried(search);
    if (request.is_needed_late) {
        draft.finding.headline = fmt::format("it starts, and exits at its first call into {}", base_name(request.name));
        draft.explain("The library is linked weakly, but its functions are not marked weak_import.");
    }
    return draft;
}

}  // namespace libdoctor
