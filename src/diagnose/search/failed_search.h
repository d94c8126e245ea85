#pragma once

#include <optional>

#include "diagnose/core/draft.h"

namespace libdoctor {

/// The files around whose names are like the missing one's.
struct SimilarFiles {
    std::vector<std::string> usable;    ///< Of the very name.
    std::vector<std::string> unusable;  ///< Of the very name, for another architecture.
    std::vector<std::string> for_other_libc;
    std::vector<std::string> same_soname;   ///< The right library under another name.
    std::vector<std::string> other_soname;  ///< Another version of it.
    std::vector<std::string> places;
};

/// A search that found nothing, and the draft that is being written about it.
class FailedSearch {
public:
    FailedSearch(const Context& the_context, const Request& the_request, Draft& the_draft)
        : context(the_context), request(the_request), draft(the_draft) {}

    const Context& context;
    const Request& request;
    Draft& draft;

    bool is_settled() const { return draft.finding.cause != Cause::none; }
    const FileTree& files() const { return context.files(); }
    const Object& requester() const { return context.process[request.requester]; }
    bool is_targets_own() const { return request.requester == context.target(); }

    /// They are looked for on first use.
    const SimilarFiles& similar();

    /// Whether the name is sought in directories, as against being one path.
    bool is_searched() const;
    /// The part of the name that such a directory must hold.
    std::string_view tail() const;
    /// The directory that would have to be searched for a file to be found.
    std::string directory_for(const std::string& path) const;

    /// Sets the cause, and completes the message "X needs Y, ...".
    void conclude(Cause cause, std::string_view rest);

    /// Proposes the fixes that lead the loader to a good copy of the library.
    void lead_to(const std::string& path, const std::string& wrong_entry = {});
    /// The same, where the message has not said where that copy is.
    void point_to(const std::string& path, const std::string& wrong_entry = {});

    /// Advises installing the library, with the command that finds its package.
    void advise_package(const std::string& summary);

private:
    std::optional<SimilarFiles> similar_;
};

/// A search ended without a file.
Draft missing_library(const Context& context, const Request& request);

}  // namespace libdoctor
