#include "format/text/shell_syntax.h"

#include <algorithm>
#include <string>
#include <utility>

#include "format/bytes.h"
#include "support/text.h"

namespace libdoctor {
namespace {

using NodeKind = ShellNode::Kind;

struct ShellToken {
    std::string_view text;  ///< Empty at the end.
    size_t line = 0;
    bool is_word = false;
};

class ShellScanner {
public:
    ShellScanner(std::string_view script, size_t line) : rest_(script), line_(line) {}

    std::vector<ShellToken> scan() {
        while (!rest_.empty()) {
            if (contains(std::string_view(" \t\r"), rest_[0]) || rest_.starts_with("\\\n"))
                take(rest_[0] == '\\' ? 2 : 1);
            else if (rest_[0] == '#')
                take(rest_.find('\n'));
            else if (!skip_redirection())
                add_token();
        }
        tokens_.push_back({.line = line_});
        return std::move(tokens_);
    }

private:
    std::string_view take(size_t length) {
        const std::string_view taken = rest_.substr(0, length);
        line_ += static_cast<size_t>(std::ranges::count(taken, '\n'));
        rest_.remove_prefix(taken.size());
        return taken;
    }

    size_t word_length() const {
        if (rest_.starts_with("((") || rest_.starts_with("<(")) return end_of_brackets(rest_[0] == '<' ? 1 : 0);
        size_t at = 0;
        while (at < rest_.size() && !contains(std::string_view(" \t\r\n;&|<>()"), rest_[at]))
            at = end_of_shell_piece(rest_, at);
        const bool is_array = at > 0 && rest_.substr(at - 1).starts_with("=(");
        return is_array ? end_of_brackets(at) : at;
    }

    size_t end_of_brackets(size_t at) const {
        for (size_t depth = 0; at < rest_.size(); at = end_of_shell_piece(rest_, at)) {
            if (rest_[at] == '(') ++depth;
            if (rest_[at] == ')' && --depth == 0) return at + 1;
        }
        return at;
    }

    bool skip_redirection() {
        const size_t start =
            rest_.starts_with("&>") ? 1 : std::min(rest_.substr(0, 3).find_first_not_of("0123456789"), rest_.size());
        if (start == rest_.size() || !contains(std::string_view("<>"), rest_[start]) || rest_.starts_with("<("))
            return false;
        take(start);
        const std::string_view sign = take(rest_.starts_with("<<-") ? 3 : rest_.find_first_not_of("<>&|"));
        take(rest_.find_first_not_of(" \t"));
        std::string operand(take(word_length()));
        std::erase_if(operand, [](char c) { return c == '"' || c == '\'' || c == '\\'; });
        if (sign == "<<" || sign == "<<-") document_ends_.push_back(std::move(operand));
        return true;
    }

    void add_token() {
        const size_t line = line_;
        if (const size_t length = word_length(); length > 0) return tokens_.push_back({take(length), line, true});
        const bool is_double = rest_.starts_with("&&") || rest_.starts_with("||") || rest_.starts_with(";;");
        tokens_.push_back({take(is_double ? 2 : 1), line});
        if (tokens_.back().text != "\n") return;
        for (const std::string& last_line : std::exchange(document_ends_, {}))
            for (bool is_over = false; !is_over && !rest_.empty(); take(1))
                is_over = trim(take(rest_.find('\n'))) == last_line;
    }

    std::string_view rest_;
    size_t line_;
    std::vector<ShellToken> tokens_;
    std::vector<std::string> document_ends_;  ///< Of the here-documents that start on this line.
};

class ShellParser {
public:
    explicit ShellParser(std::vector<ShellToken> tokens) : tokens_(std::move(tokens)) {}

    ShellNode script() {
        ShellNode all;
        for (skip_separators(); !next().text.empty(); skip_separators()) {
            try {
                all.children.push_back(chain(0));
            } catch (const Malformed&) {
                all.children.push_back({NodeKind::unreadable, next().line});
                while (!next().text.empty() && !accept("\n")) ++position_;
            }
        }
        return all;
    }

private:
    const ShellToken& next() const { return tokens_[position_]; }
    bool accept(std::string_view text) {
        if (next().text != text) return false;
        ++position_;
        return true;
    }
    void expect(std::string_view text) {
        if (!accept(text)) throw Malformed("a word is missing");
    }
    std::string_view word() {
        if (!next().is_word) throw Malformed("a word is missing");
        return tokens_[position_++].text;
    }
    void skip_separators() {
        while (accept("\n") || accept(";") || accept("&")) {
        }
    }
    bool is_at_end_of_list() const {
        return next().text.empty() || matches_any(next().text, "then elif else fi do done esac } ) ;;");
    }

    ShellNode list(unsigned depth) {
        ShellNode node{NodeKind::list, next().line};
        for (skip_separators(); !is_at_end_of_list(); skip_separators()) node.children.push_back(chain(depth));
        return node;
    }

    ShellNode list_up_to(std::string_view closer, unsigned depth) {
        ShellNode node = list(depth);
        expect(closer);
        return node;
    }

    ShellNode chain(unsigned depth) {
        ShellNode node = around(NodeKind::chain, pipeline(depth));
        while (next().text == "&&" || next().text == "||") {
            node.words.push_back(tokens_[position_++].text);
            skip_separators();
            node.children.push_back(pipeline(depth));
        }
        return node.words.empty() ? std::move(node.children[0]) : std::move(node);
    }

    ShellNode pipeline(unsigned depth) {
        const bool is_negated = accept("!");
        ShellNode node{NodeKind::pipeline, next().line};
        do {
            skip_separators();
            node.children.push_back(command(depth + 1));
        } while (accept("|"));
        ShellNode whole = node.children.size() == 1 ? std::move(node.children[0]) : std::move(node);
        return is_negated ? around(NodeKind::negation, std::move(whole)) : std::move(whole);
    }

    static ShellNode around(NodeKind kind, ShellNode inner, std::vector<std::string_view> words = {}) {
        ShellNode node{kind, inner.line, std::move(words)};
        node.children.push_back(std::move(inner));
        return node;
    }

    ShellNode command(unsigned depth) {
        constexpr unsigned deepest = 50;
        if (depth > deepest || is_at_end_of_list()) throw Malformed("no command stands here");
        if (accept("{")) return list_up_to("}", depth);
        if (accept("(")) return around(NodeKind::subshell, list_up_to(")", depth));
        if (accept("if")) return branches(depth);
        if (accept("case")) return choice(depth);
        if (accept("for")) return for_loop(depth);
        if (next().text == "while" || next().text == "until") return while_loop(depth);
        const bool has_keyword = accept("function");
        ShellNode node{NodeKind::simple, next().line, {word()}};
        if (has_keyword || next().text == "(") {
            if (accept("(")) expect(")");
            skip_separators();
            return around(NodeKind::function, command(depth + 1), std::move(node.words));
        }
        const auto is_in_test = [&] {
            return node.words[0] == "[[" && node.words.back() != "]]" && !next().text.empty();
        };
        while (next().is_word || is_in_test()) node.words.push_back(tokens_[position_++].text);
        return node;
    }

    ShellNode branches(unsigned depth) {
        ShellNode node{NodeKind::branches, next().line};
        do {
            node.children.push_back(list_up_to("then", depth));
            node.children.push_back(list(depth));
        } while (accept("elif"));
        if (accept("else")) node.children.push_back(list(depth));
        expect("fi");
        return node;
    }

    ShellNode choice(unsigned depth) {
        ShellNode node{NodeKind::choice, next().line, {word()}};
        skip_separators();
        expect("in");
        for (skip_separators(); !accept("esac"); skip_separators()) {
            accept("(");
            std::vector patterns{word()};
            while (accept("|")) patterns.push_back(word());
            expect(")");
            node.children.emplace_back(list(depth)).words = std::move(patterns);
            accept(";;");
        }
        return node;
    }

    ShellNode for_loop(unsigned depth) {
        std::vector words{word()};
        skip_separators();
        if (!accept("in")) words.emplace_back("\"$@\"");
        while (next().is_word && next().text != "do") words.push_back(word());
        skip_separators();
        expect("do");
        return around(NodeKind::for_loop, list_up_to("done", depth), std::move(words));
    }

    ShellNode while_loop(unsigned depth) {
        const bool is_negated = word() == "until";
        ShellNode condition = list_up_to("do", depth);
        ShellNode node = around(NodeKind::while_loop,
                                is_negated ? around(NodeKind::negation, std::move(condition)) : std::move(condition));
        node.children.push_back(list_up_to("done", depth));
        return node;
    }

    std::vector<ShellToken> tokens_;
    size_t position_ = 0;
};

}  // namespace

size_t end_of_shell_piece(std::string_view text, size_t at) {
    std::string closers;
    do {
        const char c = text[at++];
        const char closer = closers.empty() ? '\0' : closers.back();
        if (c == closer && !closers.empty())
            closers.pop_back();
        else if (closer == '\'')
            continue;
        else if (c == '\\')
            ++at;
        else if (c == '$' && at < text.size() && (text[at] == '(' || text[at] == '{'))
            closers += text[at++] == '(' ? ')' : '}';
        else if (c == '(' && closer == ')')
            closers += ')';
        else if (c == '"' || c == '`' || (c == '\'' && closer != '"'))
            closers += c;
    } while (!closers.empty() && at < text.size());
    return std::min(at, text.size());
}

ShellNode parse_shell(std::string_view script, size_t first_line) {
    return ShellParser(ShellScanner(script, first_line).scan()).script();
}

}  // namespace libdoctor
