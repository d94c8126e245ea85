#pragma once

#include "diagnose/failed_search.h"

namespace libdoctor {

/// The files around whose names are like the missing one's.
struct Namesakes {
    std::vector<std::string> usable;        ///< Of the very name.
    std::vector<std::string> unusable;      ///< Of the very name, for another architecture.
    std::vector<std::string> same_soname;   ///< The right library under another name.
    std::vector<std::string> other_soname;  ///< Another version of it.
    std::vector<std::string> places;
};

Namesakes find_namesakes(const FailedSearch& search);

// Each of these tests for one cause. It writes the draft and returns true if it has found evidence.
bool blame_stale_cache(const FailedSearch& search, const Namesakes& namesakes);
bool blame_missing_soname_link(const FailedSearch& search, const Namesakes& namesakes);
bool blame_place(const FailedSearch& search, const Namesakes& namesakes);
bool blame_foreign_copy(const FailedSearch& search, const Namesakes& namesakes);
bool blame_version(const FailedSearch& search, const Namesakes& namesakes);

}  // namespace libdoctor
