#include "environment/packages/versions.h"

#include "support/text.h"

namespace libdoctor {
namespace {

/// 2.1.0 is 2.1.
std::string_view comparable(std::string_view version) {
    while (version.ends_with(".0")) version.remove_suffix(2);
    return version;
}

bool is_in_series(std::string_view version, std::string_view series) {
    return version.starts_with(series) && (version.size() == series.size() || !is_digit(version[series.size()]));
}

bool meets_clause(std::string_view version, std::string_view clause) {
    const std::string_view relation = clause.substr(0, clause.find_first_not_of("<>=!~"));
    std::string_view bound = trim(clause.substr(relation.size()));
    bound = bound.substr(0, bound.find(' '));  // conda's build string may follow.
    if (bound.empty() || !is_digit(bound[0])) return true;
    const bool is_series = bound.ends_with('*') || relation.empty() || relation == "~";
    bound = bound.substr(0, bound.find_last_not_of(".*") + 1);
    // As in <2.6.0a0, which shuts out 2.6.0 along with all that leads up to it.
    for (const std::string_view earliest : {"a0", "dev0"})
        if (bound.ends_with(earliest) && (relation.starts_with('<') || relation == ">="))
            bound = bound.substr(0, bound.find_last_not_of('.', bound.size() - earliest.size() - 1) + 1);
    // Such as pip's +cu130, which a requirement need not repeat.
    if (relation.size() == 2 && relation[1] == '=' && relation != ">=" && !has_part(bound, "+"))
        version = version.substr(0, version.find('+'));

    const bool is_less = version_less(comparable(version), comparable(bound));
    const bool is_more = version_less(comparable(bound), comparable(version));
    const bool is_equal = (!is_less && !is_more) || (is_series && is_in_series(version, bound));
    if (relation == ">=") return !is_less;
    if (relation == "<=") return !is_more;
    if (relation.starts_with('>')) return is_more;
    if (relation.starts_with('<')) return is_less;
    if (relation == "~=") return !is_less && is_in_series(version, bound.substr(0, bound.rfind('.')));
    return is_equal != (relation == "!=");
}

}  // namespace

bool is_allowed_version(std::string_view version, std::string_view allowed) {
    return std::ranges::any_of(split(allowed, "|"), [&](std::string_view choice) {
        return std::ranges::all_of(split(choice, ","),
                                   [&](std::string_view clause) { return meets_clause(version, trim(clause)); });
    });
}

}  // namespace libdoctor
