#include "environment/versions/debian_versions.h"

#include <algorithm>
#include <array>
#include <compare>

#include "support/text.h"

namespace libdoctor {
namespace {

/// Takes a character, unless a number or the end is next. A tilde sorts before those, and letters before the rest.
int take_rank(std::string_view& text) {
    constexpr int after_letters = 256;
    if (text.empty() || is_digit(text[0])) return 0;
    const char next = text[0];
    text.remove_prefix(1);
    if (next == '~') return -1;
    return static_cast<unsigned char>(next) + (is_letter(next) ? 0 : after_letters);
}

std::strong_ordering compare_part(std::string_view left, std::string_view right) {
    while (!left.empty() || !right.empty()) {
        const int rank = take_rank(left);
        if (const int other = take_rank(right); rank != other) return rank <=> other;
        if (rank != 0) continue;
        if (const auto order = take_and_compare_numbers(left, right); std::is_neq(order)) return order;
    }
    return std::strong_ordering::equal;
}

/// The epoch, the upstream version and the revision.
std::array<std::string_view, 3> parts_of(std::string_view version) {
    const std::string_view epoch = has_part(version, ":") ? version.substr(0, version.find(':')) : "";
    version.remove_prefix(version.find(':') + 1);
    const size_t dash = std::min(version.rfind('-'), version.size());
    return {epoch, version.substr(0, dash), version.substr(std::min(dash + 1, version.size()))};
}

}  // namespace

bool meets_debian_relation(std::string_view version, std::string_view relation) {
    relation = trim(relation);
    const std::string_view sign = relation.substr(0, relation.find_first_not_of("<=>"));
    const auto own = parts_of(version);
    const auto bound = parts_of(trim(relation.substr(sign.size())));
    const std::strong_ordering order =
        std::lexicographical_compare_three_way(own.begin(), own.end(), bound.begin(), bound.end(), compare_part);
    if (std::is_eq(order)) return sign != "<<" && sign != ">>";
    return sign.empty() || sign.starts_with(std::is_lt(order) ? '<' : '>');
}

}  // namespace libdoctor
