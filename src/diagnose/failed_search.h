#pragma once

#include "diagnose/draft.h"

namespace libdoctor {

/// A search that found nothing, and the draft that is being written about it.
struct FailedSearch {
    const Inquiry& inquiry;
    const Request& request;
    Draft& draft;

    const FileTree& files() const { return inquiry.files(); }

    /// Whether the name is sought in directories, as against being one path.
    bool is_searched() const;
    /// The part of the name that such a directory must hold.
    std::string_view tail() const;
    /// The directory that would have to be searched for a file to be found.
    std::string directory_for(const std::string& path) const;

    /// Sets the cause, and completes the message "X needs Y, ...".
    void conclude(Cause cause, std::string_view rest) const;

    /// Names a good copy of the library, with the fixes that lead the loader to it.
    void point_to(const std::string& path, const std::string& wrong_entry = {}) const;

    /// Advises installing the library, with the command that finds its package.
    void advise_package(const std::string& summary) const;
};

// Each of these tests for one cause. It writes the draft and returns true if it has found evidence.

// From what the loader tried (search_obstacles.cpp):
bool blame_architecture(const FailedSearch& search);
bool blame_unreadable_file(const FailedSearch& search);
bool blame_closed_directory(const FailedSearch& search);
bool blame_dangling_link(const FailedSearch& search);
bool blame_ignored_place(const FailedSearch& search);
bool blame_abandoned_list(const FailedSearch& search);
bool blame_mistyped_entry(const FailedSearch& search);

}  // namespace libdoctor
