#include "environment/versions/conda_versions.h"

#include <climits>
#include <string>
#include <vector>

#include "support/text.h"

namespace libdoctor {
namespace {

/// A run of digits or of letters. Letters sort before any number, "dev" before other letters, and "post" after all.
struct VersionRun {
    bool is_number = true;
    unsigned long number = 0;
    std::string letters;

    bool operator==(const VersionRun&) const = default;
    bool operator<(const VersionRun& other) const {
        return std::tie(is_number, number, letters) < std::tie(other.is_number, other.number, other.letters);
    }
};
using VersionPart = std::vector<VersionRun>;
using VersionParts = std::vector<VersionPart>;

VersionPart runs_of(std::string_view text) {
    VersionPart runs(is_digit(text[0]) ? 0 : 1);
    while (!text.empty()) {
        const std::string_view run =
            text.substr(0, is_digit(text[0]) ? text.find_first_not_of("0123456789") : text.find_first_of("0123456789"));
        text.remove_prefix(run.size());
        if (is_digit(run[0]) || run == "post")
            runs.push_back({true, run == "post" ? ULONG_MAX : leading_number(run)});
        else
            runs.push_back({false, 0, std::string(run == "dev" ? "DEV" : run)});
    }
    return runs;
}

/// What one side lacks counts as zero, so 1.1 is 1.1.0. Only the first `count` parts are compared.
int compare_parts(VersionParts left, VersionParts right, size_t count = SIZE_MAX) {
    left.resize(std::min(count, std::max(left.size(), right.size())));
    right.resize(left.size());
    for (size_t i = 0; i < left.size(); ++i) {
        left[i].resize(std::max(left[i].size(), right[i].size()));
        right[i].resize(left[i].size());
        if (left[i] != right[i])
            return std::lexicographical_compare(left[i].begin(), left[i].end(), right[i].begin(), right[i].end()) ? -1
                                                                                                                  : 1;
    }
    return 0;
}

struct CondaVersion {
    VersionParts parts;  ///< The epoch comes first.
    VersionParts local;

    explicit CondaVersion(std::string_view spelling) {
        const std::string text = lowercase(spelling);
        const std::string_view main = std::string_view(text).substr(0, text.find('+'));
        if (!has_part(main, "!")) parts.push_back(runs_of("0"));
        for (const std::string_view part : split_words(main, "!._-")) parts.push_back(runs_of(part));
        for (const std::string_view part : split_words(std::string_view(text).substr(main.size()), "+._-"))
            local.push_back(runs_of(part));
    }

    int compare(const CondaVersion& other) const {
        const int order = compare_parts(parts, other.parts);
        return order != 0 ? order : compare_parts(local, other.local);
    }

    /// 1.2.* takes 1.2, 1.2.3 and 1.2rc1.
    bool starts_with(const VersionParts& prefix) const {
        if (prefix.empty()) return true;
        if (compare_parts(parts, prefix, prefix.size() - 1) != 0) return false;
        VersionPart own = prefix.size() <= parts.size() ? parts[prefix.size() - 1] : VersionPart();
        own.resize(prefix.back().size());
        own.back().letters.resize(std::min(own.back().letters.size(), prefix.back().back().letters.size()));
        return own == prefix.back();
    }
};

bool meets_conda_clause(std::string_view spelling, std::string_view clause) {
    const std::string_view relation = clause.substr(0, clause.find_first_not_of("<>=!~"));
    std::string_view text = clause.substr(relation.size());
    const bool is_prefix = text.ends_with('*') || relation == "=";
    text = text.substr(0, text.find_last_not_of(".*") + 1);
    if (has_part(text, "*")) return matches(spelling, clause.substr(relation.size()));
    if (text.empty()) return true;
    const CondaVersion version(spelling);
    const CondaVersion bound(text);
    const int order = version.compare(bound);
    if (relation == "~=")
        return order >= 0 && !bound.parts.empty() && version.starts_with({bound.parts.begin(), bound.parts.end() - 1});
    if (relation.starts_with('>')) return order > 0 || (order == 0 && relation == ">=");
    if (relation.starts_with('<')) return order < 0 || (order == 0 && relation == "<=");
    return (is_prefix ? version.starts_with(bound.parts) : order == 0) != (relation == "!=");
}

}  // namespace

bool meets_conda_spec(std::string_view version, std::string_view build, std::string_view spec) {
    if (spec.find_first_of("[(^") != std::string_view::npos) return true;
    const std::string tight = replace_all(replace_all(replace_all(spec, ", ", ","), "= ", "="), " ,", ",");
    const std::vector<std::string_view> words = split_words(tight);
    if (words.empty() || words.size() > 2) return true;
    if (words.size() == 2 && !matches(build, words[1])) return false;
    return std::ranges::any_of(split(words[0], "|"), [&](std::string_view choice) {
        return std::ranges::all_of(split(choice, ","),
                                   [&](std::string_view clause) { return meets_conda_clause(version, clause); });
    });
}

}  // namespace libdoctor
