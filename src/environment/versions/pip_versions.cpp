#include "environment/versions/pip_versions.h"

#include <array>
#include <climits>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "support/text.h"

namespace libdoctor {
namespace {

struct PipVersion {
    unsigned long epoch = 0;
    std::vector<unsigned long> release;
    std::optional<std::pair<int, unsigned long>> pre;  ///< 0, 1 and 2 stand for a, b and rc.
    std::optional<unsigned long> post;
    std::optional<unsigned long> dev;
    std::string local;

    std::vector<unsigned long> release_without_zeros() const {
        std::vector<unsigned long> numbers = release;
        while (!numbers.empty() && numbers.back() == 0) numbers.pop_back();
        return numbers;
    }

    /// The order without the local part: 1.0.dev1 < 1.0a1 < 1.0 < 1.0.post1.
    auto rank() const {
        const std::pair<int, unsigned long> without_pre(dev && !post ? -1 : 3, 0);
        return std::tuple(epoch, release_without_zeros(), pre.value_or(without_pre), post, dev.value_or(ULONG_MAX));
    }

    bool starts_with(const PipVersion& prefix, size_t parts) const {
        for (size_t i = 0; i < parts; ++i)
            if ((i < release.size() ? release[i] : 0) != prefix.release[i]) return false;
        return epoch == prefix.epoch;
    }
};

unsigned long take_number(std::string_view& text) {
    const unsigned long number = leading_number(text);
    text.remove_prefix(std::min(text.find_first_not_of("0123456789"), text.size()));
    return number;
}

/// Takes a part such as ".post1" or "rc", if one of the words comes next.
std::optional<unsigned long> take_marked_number(std::string_view& text, std::string_view words) {
    std::string_view rest = text.substr(text.find_first_of("._-") == 0 ? 1 : 0);
    for (const std::string_view word : split_words(words)) {
        if (!rest.starts_with(word)) continue;
        rest.remove_prefix(word.size());
        text = rest.substr(rest.find_first_of("._-") == 0 && rest.size() > 1 && is_digit(rest[1]) ? 1 : 0);
        return take_number(text);
    }
    return std::nullopt;
}

std::optional<PipVersion> parse_pip_version(std::string_view spelling) {
    const std::string lower = lowercase(trim(spelling));
    std::string_view text = std::string_view(lower).substr(lower.starts_with('v') ? 1 : 0);
    const auto has_number_after = [&](char mark) { return text.size() > 1 && text[0] == mark && is_digit(text[1]); };
    if (text.empty() || !is_digit(text[0])) return std::nullopt;
    PipVersion version{.release = {take_number(text)}};
    if (has_number_after('!')) version.epoch = std::exchange(version.release[0], take_number(text = text.substr(1)));
    while (has_number_after('.')) version.release.push_back(take_number(text = text.substr(1)));
    constexpr std::array<std::string_view, 3> stages{"alpha a", "beta b", "preview pre rc c"};
    for (int stage = 0; stage < 3 && !version.pre; ++stage)
        if (const auto number = take_marked_number(text, stages.at(static_cast<size_t>(stage))))
            version.pre = {stage, *number};
    version.post = has_number_after('-') ? take_number(text = text.substr(1)) : take_marked_number(text, "post rev r");
    version.dev = take_marked_number(text, "dev");
    if (text.starts_with('+')) version.local = replace_all(replace_all(text.substr(1), "-", "."), "_", ".");
    return text.empty() || text.starts_with('+') ? std::optional(version) : std::nullopt;
}

/// <2.0 also excludes 2.0rc1, which leads up to it.
bool is_before(const PipVersion& version, PipVersion bound) {
    if (!bound.pre && !bound.dev) bound.dev = 0;
    return version.rank() < bound.rank();
}

/// >2.0 also excludes 2.0.post1.
bool is_after(PipVersion version, const PipVersion& bound) {
    if (!bound.post && !bound.dev && version.post) version.post = version.dev = std::nullopt;
    return version.rank() > bound.rank();
}

bool meets_specifier(std::string_view spelling, std::string_view specifier) {
    const std::string_view relation = specifier.substr(0, specifier.find_first_not_of("<>=!~"));
    std::string_view bound_text = trim(specifier.substr(relation.size()));
    if (relation == "===") return lowercase(spelling) == lowercase(bound_text);
    const bool is_prefix = bound_text.ends_with(".*");
    bound_text.remove_suffix(is_prefix ? 2 : 0);
    const std::optional<PipVersion> version = parse_pip_version(spelling);
    const std::optional<PipVersion> bound = parse_pip_version(bound_text);
    if (!version || !bound) return true;
    if (relation == "==" || relation == "!=") {
        const bool is_equal =
            is_prefix ? version->starts_with(*bound, bound->release.size())
                      : version->rank() == bound->rank() && (bound->local.empty() || bound->local == version->local);
        return is_equal == (relation == "==");
    }
    if (relation == "~=")
        return version->rank() >= bound->rank() && version->starts_with(*bound, bound->release.size() - 1);
    if (relation == ">=") return version->rank() >= bound->rank();
    if (relation == "<=") return version->rank() <= bound->rank();
    if (relation == "<") return is_before(*version, *bound);
    return relation != ">" || is_after(*version, *bound);
}

}  // namespace

bool meets_pip_specifiers(std::string_view version, std::string_view specifiers) {
    return std::ranges::all_of(split_words(specifiers, ","),
                               [&](std::string_view each) { return meets_specifier(version, trim(each)); });
}

}  // namespace libdoctor
