#include "diagnose/failed_search.h"

#include <fmt/format.h>

#include "diagnose/packages.h"
#include "diagnose/remedies.h"
#include "loader/dyld.h"
#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {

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

void FailedSearch::advise_package(const std::string& summary) const {
    std::string command = inquiry.launch.is_macos() ? "" : package_search_command(files(), request.name);
    const std::string sentence = command.empty() ? summary : summary + ". This finds its name";
    draft.advise(FixKind::install, sentence, std::move(command));
}

}  // namespace libdoctor
