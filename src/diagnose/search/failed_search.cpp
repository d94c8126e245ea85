#include "diagnose/search/failed_search.h"

#include <fmt/format.h>

#include "diagnose/core/driver_stub.h"
#include "diagnose/fixes/proposals.h"
#include "diagnose/fixes/unsafe_fixes.h"
#include "diagnose/nearby/nearby_files.h"
#include "environment/packages/distribution.h"
#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {

namespace {

SimilarFiles find_similar_files(const FailedSearch& search) {
    const std::string_view name = base_name(search.request.name);
    const std::string stem = lowercase(library_stem(name));
    NearbyResults survey = search.context.nearby.survey(search.context, search.request.requester, Reach::everywhere);
    SimilarFiles found{.places = std::move(survey.places)};
    for (NearbyResults::File& file : survey.starting_with(stem)) {
        const std::string_view other_stem = library_stem(file.path);
        if (other_stem.size() != stem.size() || lowercase(other_stem) != stem ||
            is_off_limits(search.context, file.path))
            continue;
        const BinaryPointer library = search.context.usable_library(file.path);
        if (library &&
            (is_driver_stub(*library) || library.get() == search.context.process[search.request.requester].binary))
            continue;
        if (base_name(file.path) == name && library)
            found.usable.push_back(std::move(file.path));
        else if (library)
            (base_name(library->soname()) == name ? found.same_soname : found.other_soname)
                .push_back(std::move(file.path));
        else if (const FilePointer other = search.context.loader.store().peek(search.files(), file.path).or_empty();
                 base_name(file.path) == name && other && other->any_binary() != nullptr) {
            const Binary* binary = other->binary_for(search.context.runtime().architecture);
            if (binary == nullptr)
                found.unusable.push_back(std::move(file.path));
            else if (binary->libc() && binary->libc() != search.context.runtime().libc)
                found.for_other_libc.push_back(std::move(file.path));
        }
    }
    return found;
}

bool has_search_prefix(const FailedSearch& search) {
    const std::string_view prefix = search.context.platform().search_prefix;
    return !prefix.empty() && search.request.name.starts_with(prefix);
}

}  // namespace

const SimilarFiles& FailedSearch::similar() {
    if (!similar_) similar_ = find_similar_files(*this);
    return *similar_;
}

bool FailedSearch::is_searched() const { return !has_slash(request.name) || has_search_prefix(*this); }

std::string_view FailedSearch::tail() const {
    return has_search_prefix(*this) ? std::string_view(request.name).substr(context.platform().search_prefix.size())
                                    : searched_tail(request.name);
}

std::string FailedSearch::directory_for(const std::string& path) const {
    return directory_of(path.ends_with(tail()) ? path.substr(0, path.size() - tail().size() + 1) : path);
}

void FailedSearch::conclude(Cause cause, std::string_view rest) {
    draft.finding.cause = cause;
    draft.finding.message = request.purpose == Purpose::needed
                                ? fmt::format("{} needs {}, {}", context.name(request.requester), request.name, rest)
                                : fmt::format("The program asks for {}, {}", context.shown(request.name), rest);
}

void FailedSearch::point_to(const std::string& path, const std::string& wrong_entry) {
    draft.explain(fmt::format("The library is at {}.", context.shown(path)));
    lead_to(path, wrong_entry);
}

void FailedSearch::lead_to(const std::string& path, const std::string& wrong_entry) {
    draft.relate(path, Role::candidate);
    propose_library_path(draft, directory_of(path), "Add its directory to the search path");
    if (request.purpose != Purpose::needed) return;
    propose_run_path(draft, context, request.requester, directory_for(path));
    // What the target asks for itself is loaded before its libraries ask, so this also serves them.
    propose_editing(draft, context,
                    {.needed = context.platform().inherits_search_paths ? "" : request.name,
                     .directory = directory_for(path),
                     .wrong_entry = wrong_entry});
}

void FailedSearch::advise_package(const std::string& summary) {
    std::string command = context.launch.has_system_files() ? package_search_command(files(), request.name) : "";
    const std::string sentence = command.empty() ? summary : summary + ". To find that package";
    draft.advise(FixKind::install, sentence, std::move(command));
}

}  // namespace libdoctor
