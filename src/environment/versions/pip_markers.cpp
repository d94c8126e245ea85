#include "environment/versions/pip_markers.h"

#include <vector>

#include "environment/versions/pip_versions.h"
#include "support/text.h"

namespace libdoctor {
namespace {

enum class MarkerValue : uint8_t { no, unknown, yes };

class MarkerReader {
public:
    MarkerReader(std::string_view text, const MarkerFacts& facts) : rest_(text), facts_(facts) {}

    MarkerValue whole() {
        const MarkerValue truth = any(0);
        return trim(rest_).empty() ? truth : MarkerValue::unknown;
    }

private:
    /// Each value that an operand may have. Empty if that is unknown.
    using Values = std::vector<std::string>;

    bool take(std::string_view token) {
        rest_ = trim(rest_);
        if (!rest_.starts_with(token)) return false;
        rest_.remove_prefix(token.size());
        return true;
    }

    std::string_view take_run(std::string_view characters) {
        rest_ = trim(rest_);
        const std::string_view run = rest_.substr(0, rest_.find_first_not_of(characters));
        rest_.remove_prefix(run.size());
        return run;
    }

    MarkerValue any(unsigned depth) {
        MarkerValue truth = all(depth);
        while (take("or")) truth = std::max(truth, all(depth));
        return truth;
    }

    MarkerValue all(unsigned depth) {
        MarkerValue truth = term(depth);
        while (take("and")) truth = std::min(truth, term(depth));
        return truth;
    }

    MarkerValue term(unsigned depth) {
        constexpr unsigned deepest = 32;
        if (depth < deepest && take("(")) {
            const MarkerValue truth = any(depth + 1);
            return take(")") ? truth : MarkerValue::unknown;
        }
        is_about_versions_ = false;
        const Values left = operand();
        std::string_view relation = take_run("<>=!~");
        if (relation.empty()) relation = take("not") ? "not in" : "in";
        if (relation.ends_with("in") && !take("in")) return MarkerValue::unknown;
        const Values right = operand();
        std::vector<bool> results;
        for (const std::string& one : left)
            for (const std::string& other : right) add_once(results, compare(one, relation, other));
        if (results.size() != 1) return MarkerValue::unknown;
        return results[0] ? MarkerValue::yes : MarkerValue::no;
    }

    Values operand() {
        for (const std::string_view quote : {"\"", "'"}) {
            if (!take(quote)) continue;
            const std::string_view text = rest_.substr(0, rest_.find(quote));
            rest_.remove_prefix(std::min(text.size() + 1, rest_.size()));
            return {std::string(text)};
        }
        return values_of(take_run("abcdefghijklmnopqrstuvwxyz_."));
    }

    Values values_of(std::string_view variable) {
        const auto& [version, platform, machine] = facts_;
        const bool is_windows = platform == "win32";
        is_about_versions_ = is_about_versions_ || variable.ends_with("_version");
        if (variable == "extra") return {""};
        if (variable == "platform_machine" && !machine.empty()) return {machine};
        if (variable == "python_version" && !version.empty()) return {version};
        // The patch number is not recorded, so the answer must be the same for any.
        if (variable == "python_full_version" && !version.empty()) return {version + ".0", version + ".99"};
        if (variable == "implementation_name" && !version.empty()) return {"cpython"};
        if (variable == "platform_python_implementation" && !version.empty()) return {"CPython"};
        if (platform.empty()) return {};
        if (variable == "sys_platform") return {platform};
        if (variable == "os_name") return {is_windows ? "nt" : "posix"};
        if (variable != "platform_system") return {};
        if (is_windows) return {"Windows"};
        return {platform == "linux" ? "Linux" : "Darwin"};
    }

    bool compare(const std::string& left, std::string_view relation, const std::string& right) const {
        if (relation.ends_with("in")) return has_part(right, left) == (relation == "in");
        if (is_about_versions_) return meets_pip_specifiers(left, std::string(relation) + right);
        return (left == right) != (relation == "!=");
    }

    std::string_view rest_;
    const MarkerFacts& facts_;
    bool is_about_versions_ = false;
};

}  // namespace

std::optional<bool> evaluate_marker(std::string_view marker, const MarkerFacts& facts) {
    const MarkerValue truth = MarkerReader(marker, facts).whole();
    return truth == MarkerValue::unknown ? std::nullopt : std::optional(truth == MarkerValue::yes);
}

}  // namespace libdoctor
