#include "diagnose/search/shared_causes.h"

#include <array>
#include <map>

#include <fmt/format.h>

#include "diagnose/core/search_paths.h"

namespace libdoctor {
namespace {

bool is_not_in_reach(const Finding& finding) {
    return finding.code == Code::library_not_found &&
           contains(std::array{Cause::absent, Cause::other_version, Cause::off_path}, finding.cause);
}

/// The first place near itself where an object seeks its libraries, if no such place has any of them.
std::optional<SearchEntry> deserted_place(const Context& context, ObjectId id) {
    const std::vector<std::string_view> needed = context.process[id].binary->needed_names();
    std::optional<SearchEntry> first;
    for (const SearchEntry& entry : search_entries(context)) {
        if (entry.owner != id || !matches_any(entry.text, "$ORIGIN* ${ORIGIN}* @loader_path*")) continue;
        const auto is_there = [&](std::string_view name) {
            return context.files().is_file(join_path(entry.directory, base_name(name)));
        };
        if (std::ranges::any_of(needed, is_there)) return std::nullopt;
        if (!first) first = entry;
    }
    return first;
}

// It also gets the system's older copies of some libraries, so their errors have the same cause.
void blame_move(const Context& context, Drafts& drafts, ObjectId id, const SearchEntry& place) {
    const std::string& path = context.process[id].path;
    for (Draft& draft : drafts) {
        Finding& finding = draft.finding;
        const bool may_follow = is_not_in_reach(finding) || finding.code == Code::version_not_found ||
                                finding.code == Code::undefined_symbol;
        if (finding.file != path || finding.severity != Severity::error || !may_follow) continue;
        finding.shared_cause = path;
        if (finding.code != Code::library_not_found) continue;
        finding.explanation.insert(
            finding.explanation.begin(),
            fmt::format("It expects its libraries in {} ({}), and none of them is there. It may have been moved or "
                        "copied out of its installation.",
                        context.shown(normalize(place.directory)), place.text));
        if (finding.cause != Cause::off_path)
            draft.proposals.insert(
                draft.proposals.begin(),
                Proposal{{FixKind::command, "Use it where it was installed, or copy its libraries along with it"}});
    }
}

}  // namespace

void mark_shared_causes(const Context& context, Drafts& drafts) {
    std::map<std::string_view, size_t> missing_by_file;
    for (Draft& draft : drafts) {
        Finding& finding = draft.finding;
        if (is_not_in_reach(finding)) ++missing_by_file[finding.file];
        if (finding.cause == Cause::off_path && !finding.related.empty())
            finding.shared_cause = directory_of(normalize(finding.related[0].path));
    }
    for (ObjectId id = 0; id < context.process.objects.size() && !missing_by_file.empty(); ++id) {
        const auto missing = missing_by_file.find(context.process[id].path);
        if (missing == missing_by_file.end() || missing->second < 2) continue;
        if (const std::optional<SearchEntry> place = deserted_place(context, id))
            blame_move(context, drafts, id, *place);
    }
}

}  // namespace libdoctor
