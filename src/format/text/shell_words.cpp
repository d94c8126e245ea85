#include "format/text/shell_words.h"

#include <algorithm>

#include "format/text/shell_syntax.h"
#include "support/text.h"

namespace libdoctor {
namespace {

std::string_view variable_name_in(std::string_view text) {
    if (!text.empty() && !is_letter(text[0]) && text[0] != '_') return text.substr(0, 1);
    return text.substr(0, static_cast<size_t>(std::ranges::find_if_not(text, is_word_character) - text.begin()));
}

/// For ${NAME%PATTERN} and its three relatives.
ShellValue without_match(std::string_view text, std::string_view sign, const ShellValue& pattern) {
    constexpr size_t longest = 1024;
    if (!pattern || has_part(*pattern, "[") || text.size() + pattern->size() > longest) return std::nullopt;
    for (size_t step = 0; step <= text.size(); ++step) {
        const size_t length = sign.size() == 1 ? step : text.size() - step;
        if (sign[0] == '#' && matches(text.substr(0, length), *pattern)) return std::string(text.substr(length));
        if (sign[0] == '%' && matches(text.substr(text.size() - length), *pattern))
            return std::string(text.substr(0, text.size() - length));
    }
    return std::string(text);
}

class Expander {
public:
    explicit Expander(const ShellSources& sources) : sources_(sources) {}

    ShellValue expand(std::string_view text, unsigned depth, bool has_wildcards, bool is_quoted = false) const {
        constexpr size_t longest = 1U << 14U;
        constexpr unsigned deepest = 12;
        ShellValue result = "";
        if (!is_quoted && text.starts_with("~/")) {
            result = sources_.variable("HOME");
            text.remove_prefix(1);
        }
        // It goes on after an unknown piece, as a later one may start a program.
        while (!text.empty()) {
            size_t length = is_quoted && text[0] == '\'' ? 1 : end_of_shell_piece(text, 0);
            if (text[0] == '$' && length == 1) length += variable_name_in(text.substr(1)).size();
            const bool is_glob =
                length == 1 && !is_quoted && !has_wildcards && contains(std::string_view("*?("), text[0]);
            const ShellValue piece =
                depth < deepest && !is_glob ? expand_piece(text.substr(0, length), depth + 1) : std::nullopt;
            if (result && piece && result->size() + piece->size() <= longest)
                *result += *piece;
            else
                result.reset();
            text.remove_prefix(length);
        }
        return result;
    }

private:
    ShellValue expand_piece(std::string_view piece, unsigned depth) const {
        if (piece.size() == 1) return std::string(piece);
        const auto inside = [&](size_t opener) {
            return piece.substr(opener, piece.size() - std::min(opener + 1, piece.size()));
        };
        if (piece[0] == '\\') return std::string(piece == "\\\n" ? "" : piece.substr(1));
        if (piece[0] == '\'') return std::string(inside(1));
        if (piece[0] == '"') return expand(inside(1), depth, false, true);
        if (piece[0] == '`') return sources_.output(inside(1));
        if (piece.starts_with("$((")) return std::nullopt;
        if (piece.starts_with("$(")) return sources_.output(inside(2));
        return piece.starts_with("${") ? expand_braces(inside(2), depth) : sources_.variable(piece.substr(1));
    }

    ShellValue expand_braces(std::string_view inner, unsigned depth) const {
        const std::string_view name = variable_name_in(inner);
        std::string_view rest = inner.substr(name.size());
        if (rest.starts_with("[0]")) rest.remove_prefix(3);
        ShellValue plain = sources_.variable(name);
        if (!plain || rest.empty()) return plain;
        if (rest[0] == '%' || rest[0] == '#') {
            const std::string_view sign = rest.substr(0, rest.size() > 1 && rest[1] == rest[0] ? 2 : 1);
            return without_match(*plain, sign, expand(rest.substr(sign.size()), depth, true));
        }
        // A variable that is set and empty is rare enough to count as unset.
        if (rest[0] == ':') rest.remove_prefix(1);
        if (rest.starts_with('+')) return plain->empty() ? "" : expand(rest.substr(1), depth, true);
        if (rest.starts_with('-')) return plain->empty() ? expand(rest.substr(1), depth, true) : plain;
        return rest.starts_with('?') && !plain->empty() ? plain : std::nullopt;
    }

    const ShellSources& sources_;
};

}  // namespace

ShellValue expand_word(std::string_view word, const ShellSources& sources, bool is_pattern) {
    return Expander(sources).expand(word, 0, is_pattern);
}

std::optional<bool> matches_shell_pattern(const ShellValue& text, const ShellValue& pattern) {
    if (pattern == "*") return true;
    if (!text || !pattern || has_part(*pattern, "[")) return std::nullopt;
    return matches(*text, *pattern);
}

}  // namespace libdoctor
