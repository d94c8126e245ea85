

#include <fmt/format.h>

#include "diagnose/files/files.h"
#include "diagnose/fixes/proposals.h"
#include "diagnose/nearby/nearby_files.h"
#include "diagnose/search/rules.h"
#include "knowledge/libraries.h"
#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {
namespace {

bool was_searched(const FailedSearch& search, const std::string& directory) {
    return std::ranges::any_of(search.request.attempts, [&](const Attempt& attempt) {
        return !attempt.path.empty() && search.files().is_same_file(directory_of(attempt.path), directory);
    });
}

bool is_listed_for_cache(const FailedSearch& search, const std::string& directory) {
    return search.context.runtime().libc == Libc::glibc &&
           std::ranges::any_of(search.context.nearby.listed_for_cache(search.files()), [&](const std::string& listed) {
               return search.files().is_same_file(listed, directory);
           });
}

/// Whether ldconfig would record the file under the name that is sought. It goes by the soname, and adds the name of a
/// link that ends in .so.
bool would_be_cached(const FailedSearch& search, const std::string& path) {
    const std::string_view name = base_name(path);
    const BinaryPointer library = search.context.usable_library(path);
    return library && is_listed_for_cache(search, directory_of(path)) && matches_any(name, "lib*.so* ld-*.so*") &&
           (library->true_name(path) == name ||
            (name.ends_with(".so") && library->soname().starts_with(name) && search.files().read_link(path)));
}

void advise_ldconfig(const FailedSearch& search, std::string summary) {
    search.draft.advise(FixKind::command, std::move(summary), fmt::format("{}ldconfig", search.context.as_root()));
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

}  // namespace

void blame_stale_cache(FailedSearch& search) {
    const SimilarFiles& similar = search.similar();
    const Runtime& runtime = search.context.runtime();
    const auto gone = std::ranges::find_if(search.request.attempts, [](const Attempt& attempt) {
        return attempt.via == Via::cache && !attempt.path.empty() && attempt.error == Errno::no_entry;
    });
    const auto listed =
        std::ranges::find_if(similar.usable, [&](const std::string& path) { return would_be_cached(search, path); });
    if (listed != similar.usable.end()) {
        search.conclude(Cause::stale_cache,
                        fmt::format("which is at {}, but {} {}", search.context.shown(*listed), runtime.cache_path,
                                    runtime.cache.is_damaged() ? "is damaged" : "does not list it"));
        search.draft.explain(
            "ld.so.conf lists the directory, but the loader only reads the cache that ldconfig builds.");
        advise_ldconfig(search, "Update the cache");
        search.lead_to(*listed);
    } else if (gone != search.request.attempts.end() && similar.usable.empty()) {
        search.conclude(Cause::stale_cache,
                        fmt::format("but {} points to {}, which is gone", runtime.cache_path, gone->path));
        advise_ldconfig(search, "Reinstall the library, and update the cache");
    }
}

void blame_missing_soname_link(FailedSearch& search) {
    const SimilarFiles& similar = search.similar();
    for (const std::string& path : similar.same_soname) {
        const std::string directory = directory_of(path);
        const bool is_cached = is_listed_for_cache(search, directory);
        const bool is_in_reach = is_cached || was_searched(search, directory);
        if (!is_in_reach && !similar.usable.empty()) continue;

        std::string file = search.files().resolved(path);
        if (!search.files().is_same_file(directory_of(file), directory)) file = path;
        search.conclude(Cause::missing_soname_link,
                        fmt::format("which is there as {}, but no link has that name", base_name(file)));
        search.draft.explain(fmt::format("The loader searches by file name only, so it does not consider {}.",
                                         search.context.shown(file)));
        if (!is_in_reach)
            search.draft.explain(
                fmt::format("The loader must also be told to search {}.", search.context.shown(directory)));
        search.draft.relate(file, Role::candidate);
        if (is_cached) advise_ldconfig(search, "Create the link and update the cache");
        propose_link(search.draft, search.context, join_path(directory, base_name(search.request.name)),
                     std::string(base_name(file)));
        if (!is_in_reach) propose_run_path(search.draft, search.context, search.request.requester, directory);
        propose_preload(search.draft, file, "Or preload it, which changes no file");
        return;
    }
}

void blame_place(FailedSearch& search) {
    const SimilarFiles& similar = search.similar();
    if (similar.usable.empty()) return;
    search.conclude(Cause::off_path, fmt::format("which is at {}, where the loader does not look",
                                                 search.context.shown(similar.usable[0])));
    explain_python_package(search, similar.usable[0]);
    search.lead_to(similar.usable[0]);
    // The nearest copy may be too old, or need more that is missing.
    for (size_t i = 1; i < std::min<size_t>(similar.usable.size(), 4); ++i) {
        if (search.files().is_same_file(similar.usable[i], similar.usable[0])) continue;
        search.draft.relate(similar.usable[i], Role::candidate);
        propose_library_path(search.draft, directory_of(similar.usable[i]),
                             fmt::format("Use the copy at {}", search.context.shown(similar.usable[i])));
    }
}

void blame_foreign_copy(FailedSearch& search) {
    const SimilarFiles& similar = search.similar();
    if (!similar.for_other_libc.empty()) {
        const std::string_view libc = name_of(search.context.runtime().libc.value_or(Libc::glibc));
        search.conclude(Cause::wrong_architecture,
                        fmt::format("but it is built for {0}, and that library is not installed for {0}", libc));
        search.draft.relate(similar.for_other_libc[0], Role::candidate);
        return search.draft.advise(
            FixKind::install, fmt::format("Use the build of it for this system's own C library, and not for {}", libc));
    }
    if (similar.unusable.empty()) return;
    const std::string& path = similar.unusable[0];
    const std::string wanted = search.context.runtime().architecture.name();
    search.conclude(Cause::wrong_architecture, fmt::format("but it is installed only for {}, not for {}",
                                                           architecture_at(search.context, path), wanted));
    search.draft.relate(path, Role::candidate);
    search.draft.advise(FixKind::install, fmt::format("Install its package for {} too", wanted));
}

void blame_version(FailedSearch& search) {
    const SimilarFiles& similar = search.similar();
    // No release of the library has a bundled copy's name.
    if (similar.other_soname.empty() || is_bundled_name(search.request.name)) return;
    std::vector<std::string> sonames;
    for (const std::string& path : similar.other_soname) {
        const BinaryPointer file = search.context.usable_library(path);
        const std::string_view soname = file ? file->true_name(path) : base_name(path);
        if (contains(sonames, soname)) continue;
        sonames.emplace_back(soname);
        const std::string by_soname = join_path(directory_of(path), soname);
        search.draft.relate(search.files().is_same_file(by_soname, path) ? by_soname : path, Role::candidate);
    }
    const std::string& name = search.request.name;
    const std::string first = search.draft.finding.related[0].path;
    search.conclude(Cause::other_version, fmt::format("but there is only {} (in {})", listed(sonames),
                                                      search.context.shown(directory_of(first))));
    if (sonames[0].starts_with(name + ".")) {
        const bool is_gone = matches_any(name, "libdl.so libpthread.so librt.so libutil.so") &&
                             search.context.runtime().features.has_dlopen_in_libc;
        search.draft.explain(is_gone
                                 ? "glibc has had no file of that name since release 2.34."
                                 : "The name without a version is a link that only the development package installs.");
        const InstalledPackage* owner = is_gone ? nullptr : search.context.packages.owner_of(first);
        if (owner != nullptr && owner->is_of_system())
            search.advise_package("Install the library's -dev or -devel package");
        search.draft.advise(FixKind::rebuild, fmt::format("Change the program to ask for {}", sonames[0]));
        if (owner == nullptr)
            propose_link(search.draft, search.context, join_path(directory_of(first), name),
                         std::string(base_name(first)));
        if (owner != nullptr && !owner->is_of_system())
            search.draft.advise(FixKind::install, "Or install the library's development package");
        return;
    }
    search.draft.explain(
        "The number changes when a library stops being compatible, so do not link one name to the other.");
    if (const std::string_view advice = toolkit_advice(name); !advice.empty())
        search.draft.explain(std::string(advice));
    search.advise_package(fmt::format("Install the release that has {} as well", name));
    if (search.request.purpose != Purpose::needed) return;
    search.draft.advise(FixKind::rebuild, fmt::format("Rebuild {} against {}",
                                                      search.context.name(search.request.requester), sonames[0]));
    // A system that has moved on rarely still offers the old release.
    std::vector<Proposal>& proposals = search.draft.proposals;
    if (version_less(name, sonames[0]) && toolkit_advice(name).empty())
        std::swap(proposals[proposals.size() - 2], proposals.back());
}

}  // namespace libdoctor
