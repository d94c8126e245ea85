#pragma once

#include "diagnose/core/rule.h"
#include "diagnose/search/failed_search.h"

namespace libdoctor {

inline bool is_searched(const FailedSearch& search) { return search.is_searched(); }
inline bool is_path(const FailedSearch& search) { return !search.is_searched(); }
inline bool is_linked_by_path(const FailedSearch& search) {
    return is_path(search) && search.request.purpose == Purpose::needed && !has_part(search.request.name, "$");
}

// search_obstacles.cpp
void blame_ignored_place(FailedSearch& search);
void blame_unreadable_file(FailedSearch& search);
void blame_dangling_link(FailedSearch& search);
void blame_architecture(FailedSearch& search);
void blame_kernel(FailedSearch& search);
void blame_abandoned_list(FailedSearch& search);
void blame_uninherited_path(FailedSearch& search);
void blame_closed_directory(FailedSearch& search);
// asar.cpp
void blame_asar(FailedSearch& search);

// mistyped_entries.cpp
void blame_mistyped_entry(FailedSearch& search);
// similar_names.cpp
void blame_missing_soname_link(FailedSearch& search);
void blame_stale_cache(FailedSearch& search);
void blame_place(FailedSearch& search);
void blame_foreign_copy(FailedSearch& search);
void blame_version(FailedSearch& search);
// recorded_paths.cpp
void blame_system_library(FailedSearch& search);
void blame_install_name(FailedSearch& search);
void blame_bare_install_name(FailedSearch& search);
void blame_build_path(FailedSearch& search);
// missing_library.cpp
void blame_driver(FailedSearch& search);
void blame_absence(FailedSearch& search);

/// The first that finds evidence settles it. What the loader itself came across goes before what lies around.
constexpr auto search_rules = std::to_array<Rule<FailedSearch>>({
    {"ignored-place", on_unix, blame_ignored_place},
    {"unreadable-file", on_unix, blame_unreadable_file},
    {"dangling-link", on_unix, blame_dangling_link},
    {"architecture", on_unix, blame_architecture},
    {"kernel", on_linux, blame_kernel},
    {"asar", on_unix, blame_asar},
    {"mistyped-entry", on_unix, blame_mistyped_entry, is_searched},
    {"abandoned-list", on_linux, blame_abandoned_list, is_searched},
    {"uninherited-path", on_linux, blame_uninherited_path, is_searched},
    {"missing-soname-link", on_unix, blame_missing_soname_link, is_searched},
    {"stale-cache", on_linux, blame_stale_cache, is_searched},
    {"driver", on_unix, blame_driver, is_searched},
    {"bare-install-name", on_macos, blame_bare_install_name, is_searched},
    {"place", on_unix, blame_place, is_searched},
    {"closed-directory", on_unix, blame_closed_directory},
    {"foreign-copy", on_unix, blame_foreign_copy, is_searched},
    {"version", on_unix, blame_version, is_searched},
    {"system-library", on_macos, blame_system_library, is_path},
    {"install-name", on_macos, blame_install_name, is_linked_by_path},
    {"build-path", on_linux, blame_build_path, is_linked_by_path},
    {"absence", on_unix, blame_absence},
});

}  // namespace libdoctor
