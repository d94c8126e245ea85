#include "environment/python/conditions.h"

#include <algorithm>

#include "environment/python/tokens.h"
#include "support/text.h"

namespace libdoctor {
namespace {

/// The rest of a test of a string: `== "x"`, `in ("x", "y")`, or the arguments of startswith.
Truth compare_text(std::string_view value, std::string_view relation, PythonConditions::Tokens others) {
    bool is_among = false;
    for (const std::string_view token : others) {
        const std::string_view text = string_in(token);
        if (text.empty() && !matches_any(token, "( ) [ ] { } , in")) return std::nullopt;
        is_among = is_among || (!text.empty() && (relation == "startswith" ? value.starts_with(text) : value == text));
    }
    if (matches_any(relation, "== in startswith")) return is_among;
    return matches_any(relation, "!= not") ? Truth(!is_among) : std::nullopt;
}

}  // namespace

size_t find_outside_brackets(PythonConditions::Tokens tokens, std::string_view wanted) {
    int depth = 0;
    for (size_t i = 0; i < tokens.size(); ++i) {
        if (depth == 0 && tokens[i] == wanted) return i;
        if (has_part("([{", tokens[i].substr(0, 1))) ++depth;
        if (has_part(")]}", tokens[i].substr(0, 1))) --depth;
    }
    return tokens.size();
}

Truth PythonConditions::evaluate(Tokens tokens, unsigned depth) const {
    constexpr unsigned deepest = 40;
    if (tokens.empty() || depth > deepest) return std::nullopt;
    for (const bool deciding : {true, false}) {
        const size_t at = find_outside_brackets(tokens, deciding ? "or" : "and");
        if (at == tokens.size()) continue;
        const Truth left = evaluate(tokens.first(at), depth + 1);
        const Truth right = evaluate(tokens.subspan(at + 1), depth + 1);
        if (left == deciding || right == deciding) return deciding;
        return left && right ? Truth(!deciding) : std::nullopt;
    }
    if (tokens[0] == "not") {
        const Truth inner = evaluate(tokens.subspan(1), depth + 1);
        return inner ? Truth(!*inner) : std::nullopt;
    }
    if (tokens[0] == "(" && find_outside_brackets(tokens.subspan(1), ")") + 2 == tokens.size())
        return evaluate(tokens.subspan(1, tokens.size() - 2), depth + 1);
    return evaluate_term(tokens);
}

Truth PythonConditions::evaluate_term(Tokens tokens) const {
    const std::string_view first = tokens[0];
    if (tokens.size() == 1) {
        if (matches_any(first, "True 1 __package__")) return true;
        if (matches_any(first, "False 0 TYPE_CHECKING *.TYPE_CHECKING")) return false;
        const auto flag = flags_.find(first);
        return flag == flags_.end() ? std::nullopt : flag->second;
    }
    const std::string& platform = target_.platform;
    if (first.ends_with("sys.platform")) return compare_text(platform, tokens[1], tokens.subspan(2));
    if (first.ends_with("sys.platform.startswith")) return compare_text(platform, "startswith", tokens.subspan(1));
    if (first.ends_with("os.name"))
        return compare_text(platform == "win32" ? "nt" : "posix", tokens[1], tokens.subspan(2));
    if (first == "__name__" && string_in(tokens.back()) == "__main__")
        return compare_text(target_.is_main ? "__main__" : "", tokens[1], tokens.subspan(2));
    if (first.ends_with("platform.system") && tokens.size() > 4) {
        const std::string_view unix_name = platform == "darwin" ? "Darwin" : "Linux";
        return compare_text(platform == "win32" ? "Windows" : unix_name, tokens[3], tokens.subspan(4));
    }
    return first.ends_with("sys.version_info") ? compare_version(tokens.subspan(1)) : std::nullopt;
}

/// From `>= (3, 11)`. The real tuple is longer, and so greater than one that it starts with.
Truth PythonConditions::compare_version(Tokens tokens) const {
    if (target_.version.empty() || tokens.size() != 6 || tokens[1] != "(" || !is_digit(tokens[4][0]))
        return std::nullopt;
    const bool is_less = version_less(target_.version, std::string(tokens[2]) + "." + std::string(tokens[4]));
    if (matches_any(tokens[0], "< <=")) return is_less;
    return matches_any(tokens[0], "> >=") ? Truth(!is_less) : std::nullopt;
}

void PythonConditions::assign(std::string_view name, Truth value) {
    Truth& known = flags_.try_emplace(name, value).first->second;
    if (known != value) known = std::nullopt;
}

}  // namespace libdoctor
