#include "environment/python/tokens.h"

#include <algorithm>

#include "support/text.h"

namespace libdoctor {
namespace {

bool is_quote(char c) { return c == '"' || c == '\''; }

bool is_name_character(char c) { return is_word_character(c) || c == '.' || static_cast<unsigned char>(c) >= 0x80; }

size_t end_of_line(std::string_view text, size_t at) { return std::min(text.find('\n', at), text.size()); }

/// A short string that is left open ends with its line, so that one mistake does not hide the rest.
size_t end_of_string(std::string_view text, size_t start) {
    const char quote = text[start];
    const std::string_view long_quote = quote == '"' ? R"(""")" : "'''";
    const bool is_long = text.substr(start, 3) == long_quote;
    for (size_t at = start + (is_long ? 3 : 1); at < text.size(); ++at) {
        if (text[at] == '\\')
            at += text.substr(at + 1, 2) == "\r\n" ? 2U : 1U;
        else if (text[at] == '\n' && !is_long)
            return at;
        else if (text[at] == quote && !is_long)
            return at + 1;
        else if (text[at] == quote && text.substr(at, 3) == long_quote)
            return at + 3;
    }
    return text.size();
}

size_t end_of_statement_line(std::string_view script, size_t at, bool& has_semicolon) {
    for (size_t depth = 0; at < script.size(); ++at) {
        switch (script[at]) {
            case '"':
            case '\'': at = end_of_string(script, at) - 1; break;
            case '#': at = end_of_line(script, at) - 1; break;
            case '\\': at = end_of_line(script, at); break;
            case '(':
            case '[':
            case '{': ++depth; break;
            case ')':
            case ']':
            case '}': depth -= depth > 0 ? 1 : 0; break;
            case ';': has_semicolon = true; break;
            case '\n':
                if (depth == 0) return at;
                break;
            default: break;
        }
    }
    return script.size();
}

}  // namespace

std::vector<PythonLine> python_lines(std::string_view script) {
    if (script.starts_with("\xef\xbb\xbf")) script.remove_prefix(3);
    std::vector<PythonLine> lines;
    for (size_t start = 0; start < script.size();) {
        const size_t first = std::min(script.find_first_not_of(" \t\f\r", start), script.size());
        PythonLine line{.indent = first - start};
        const size_t end = end_of_statement_line(script, first, line.has_semicolon);
        line.text = script.substr(first, end - first);
        if (!line.text.empty() && line.text[0] != '#') lines.push_back(line);
        start = end + 1;
    }
    return lines;
}

std::vector<std::string_view> python_tokens(std::string_view line) {
    std::vector<std::string_view> tokens;
    for (size_t at = 0, end = 0; at < line.size(); at = end) {
        const char first = line[at];
        end = at + 1;
        if (first == '#') end = end_of_line(line, at);
        if (is_quote(first)) end = end_of_string(line, at);
        while (is_name_character(first) && end < line.size() && is_name_character(line[end])) ++end;
        if (has_part("=!<>:", line.substr(at, 1)) && line.substr(end, 1) == "=") ++end;
        if (!has_part(" \t\f\r\n\\#", line.substr(at, 1))) tokens.push_back(line.substr(at, end - at));
    }
    return tokens;
}

std::string_view string_in(std::string_view token) {
    return token.size() >= 2 && is_quote(token[0]) ? token.substr(1, token.size() - 2) : std::string_view();
}

}  // namespace libdoctor
