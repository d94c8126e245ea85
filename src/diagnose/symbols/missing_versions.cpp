#include <fmt/format.h>

#include "diagnose/symbols/shadowed_copy.h"
#include "diagnose/symbols/symbols.h"
#include "knowledge/releases.h"
#include "support/text.h"

namespace libdoctor {
namespace {

/// "GLIBCXX_" for "GLIBCXX_3.4.32".
std::string_view family_of(std::string_view version) { return version.substr(0, version.find_first_of("0123456789")); }

std::string_view newest_like(const Binary& library, std::string_view wanted) {
    std::string_view newest;
    for (const std::string_view version : library.defined_versions())
        if (version != library.soname() && family_of(version) == family_of(wanted) && version_less(newest, version))
            newest = version;
    return newest;
}

void explain_too_old(Draft& draft, const Context& context, const VersionMiss& miss, const std::string& wanted) {
    const std::string requester = context.name(miss.requester);
    const Binary& library = *context.process[miss.library].binary;
    draft.explain(library.defined_versions().empty()
                      ? fmt::format("It has no versions at all. {} was built against another build of it.", requester)
                      : fmt::format("{} was built against another release of it.", requester));

    if (wanted.starts_with("GLIBC_")) {
        draft.advise(FixKind::rebuild,
                     fmt::format("Build {} on this system, or get a build that was made for older ones", requester));
        draft.advise(FixKind::install,
                     "Or run it in a container or on a system with a newer glibc. Do not replace the system's glibc");
    } else {
        draft.advise(FixKind::rebuild,
                     fmt::format("Rebuild {} on this system, or get a build that was made for older ones", requester));
        draft.advise_replacing(context.process[miss.library].path,
                               fmt::format("Install a release of {} that has {}", miss.needed_name, wanted));
    }
}

}  // namespace

Draft missing_versions(const Context& context, const std::vector<VersionMiss>& misses) {
    const VersionMiss& first = misses[0];
    std::vector<std::string> versions;
    std::vector<std::string> others;
    for (const VersionMiss& miss : misses) {
        if (miss.requester == first.requester)
            add_once(versions, miss.version);
        else
            add_once(others, context.name(miss.requester));
    }
    std::ranges::sort(versions, [](auto& left, auto& right) { return version_less(right, left); });

    Draft draft{{.code = Code::version_not_found,
                 .cause = Cause::too_old,
                 .severity = first.fatal ? Severity::error : Severity::note,
                 .file = context.process[first.requester].path,
                 .library = std::string(first.needed_name),
                 .message = fmt::format("{} needs {} of {}, which {} does not have", context.name(first.requester),
                                        listed(versions), first.needed_name, context.shown(first.library))}};
    if (!others.empty()) draft.explain(fmt::format("It is also too old for {}.", listed(others)));
    if (!first.fatal) {
        draft.explain("The loader prints a warning and continues.");
        return draft;
    }
    if (!context.process[first.library].binary->defined_versions().empty())
        draft.finding.loader_says = fmt::format("version `{}' not found", first.version);

    const auto has_them_all = [&](const Binary& copy) {
        const std::vector<std::string_view> defined = copy.defined_versions();
        return std::ranges::all_of(misses, [&](const VersionMiss& miss) { return contains(defined, miss.version); });
    };
    const NearbyResults survey = context.nearby.survey(context, first.requester, Reach::likely);
    if (const auto better = find_shadowed_copy(context, survey, first.library, has_them_all)) {
        blame_shadowing(draft, context, first.requester, first.library, better->path);
    } else {
        draft.relate(context.process[first.library].path, Role::winner);
        explain_too_old(draft, context, first, versions[0]);
    }
    const std::string_view newest = newest_like(*context.process[first.library].binary, versions[0]);
    if (!newest.empty())
        draft.finding.explanation.insert(draft.finding.explanation.begin(),
                                         fmt::format("The newest that it has is {}.", newest));
    append(draft.finding.explanation, version_history(versions[0]));
    return draft;
}

}  // namespace libdoctor
