#include "environment/python/statements.h"

#include <algorithm>
#include <set>

#include "environment/python/tokens.h"
#include "support/text.h"

namespace libdoctor {
namespace {

using Tokens = PythonConditions::Tokens;

/// What a handler leaves of the certainty of the imports that it guards.
Certainty guarded_by(Tokens exceptions) {
    const auto names = [&](std::string_view patterns) {
        return std::ranges::any_of(exceptions, [&](std::string_view token) { return matches_any(token, patterns); });
    };
    if (exceptions.empty() || names("ImportError Exception BaseException")) return Certainty::optional;
    return names("ModuleNotFoundError") ? Certainty::conditional : Certainty::certain;
}

class StatementReader {
public:
    explicit StatementReader(const PythonTarget& target) : conditions_(target) {}

    std::vector<ImportStatement> read(std::string_view script) {
        for (const PythonLine& line : python_lines(script)) {
            while (blocks_.size() > 1 && line.indent <= blocks_.back().indent) close_block();
            read_line(line);
        }
        while (blocks_.size() > 1) close_block();
        for (const Function& function : functions_)
            for (size_t i = function.first; i < function.end && called_.contains(function.name); ++i)
                if (statements_[i].certainty == Certainty::in_function) statements_[i].certainty = Certainty::optional;
        return std::move(statements_);
    }

private:
    struct Block {
        size_t indent = 0;
        Certainty certainty = Certainty::certain;
        size_t first = 0;  ///< Its first statement.
        std::string_view function;
        bool is_attempt = false;
        Certainty guard = Certainty::certain;  ///< For a handler.
        // About the blocks inside it that have just ended:
        Truth was_branch_taken;
        std::pair<size_t, size_t> attempted;
    };

    struct Function {
        std::string_view name;
        size_t first;
        size_t end;
    };

    void read_line(const PythonLine& line) {
        // Most lines are in functions, and have nothing to do with imports.
        if (blocks_.back().certainty <= Certainty::in_function && !has_part(line.text, "import")) return;
        const std::vector<std::string_view> all = python_tokens(line.text);
        Tokens tokens = all;
        if (!tokens.empty() && tokens[0] == "async") tokens = tokens.subspan(1);
        const size_t colon = find_outside_brackets(tokens, ":");
        if (colon < tokens.size() &&
            matches_any(tokens[0], "if elif else try except finally with def class for while match case")) {
            open_block(line.indent, tokens[0], tokens.subspan(1, colon - 1));
            tokens = tokens.subspan(colon + 1);
        }
        while (!tokens.empty()) {
            const size_t end = line.has_semicolon ? find_outside_brackets(tokens, ";") : tokens.size();
            if (end > 0) read_statement(tokens.first(end));
            tokens = tokens.subspan(std::min(end + 1, tokens.size()));
        }
    }

    void open_block(size_t indent, std::string_view keyword, Tokens header) {
        Block& outer = blocks_.back();
        Block block{.indent = indent, .first = statements_.size(), .is_attempt = keyword == "try"};
        if (keyword != "def") note_calls(header);
        if (keyword == "if") outer.was_branch_taken = false;
        if (matches_any(keyword, "if elif else")) {
            block.certainty =
                take_branch(outer.was_branch_taken, keyword == "else" ? true : conditions_.evaluate(header));
        } else if (keyword == "except") {
            block.certainty = Certainty::optional;
            block.guard = guarded_by(header);
        } else if (keyword == "def") {
            block.certainty = Certainty::in_function;
            if (!header.empty()) block.function = header[0];
        } else if (keyword == "with" && !header.empty() && header[0].ends_with("suppress")) {
            block.certainty = guarded_by(header);
        } else if (matches_any(keyword, "for while case")) {
            block.certainty = Certainty::conditional;
        }
        if (!matches_any(keyword, "if elif")) outer.was_branch_taken.reset();
        block.certainty = std::min(block.certainty, outer.certainty);
        blocks_.push_back(block);
    }

    static Certainty take_branch(Truth& was_earlier_taken, Truth test) {
        if (was_earlier_taken == true || test == false) return Certainty::never;
        const bool is_certain = was_earlier_taken == false && test == true;
        was_earlier_taken = test;
        return is_certain ? Certainty::certain : Certainty::conditional;
    }

    void close_block() {
        const Block block = blocks_.back();
        blocks_.pop_back();
        std::pair<size_t, size_t>& attempted = blocks_.back().attempted;
        if (block.is_attempt) attempted = {block.first, statements_.size()};
        for (size_t i = attempted.first; i < attempted.second && block.guard != Certainty::certain; ++i)
            statements_[i].certainty = std::min(statements_[i].certainty, block.guard);
        if (block.guard == Certainty::optional) attempted = {};
        if (!block.function.empty()) functions_.push_back({block.function, block.first, statements_.size()});
    }

    void read_statement(Tokens tokens) {
        Block& block = blocks_.back();
        // A handler that raises again only improves the message, as NumPy's does.
        if (tokens[0] == "raise") block.guard = Certainty::certain;
        if (tokens[0] == "import") {
            for (std::string& name : names_in(tokens.subspan(1)))
                statements_.push_back({std::move(name), {}, block.certainty});
        } else if (const size_t at = find_outside_brackets(tokens, "import");
                   tokens[0] == "from" && at < tokens.size()) {
            std::string module;
            for (const std::string_view part : tokens.subspan(1, at - 1)) module += part;
            statements_.push_back({std::move(module), names_in(tokens.subspan(at + 1)), block.certainty});
        } else if (block.certainty > Certainty::in_function && tokens.size() > 2 && tokens[1] == "=") {
            conditions_.assign(tokens[0], conditions_.evaluate(tokens.subspan(2)));
        }
        note_calls(tokens);
    }

    static std::vector<std::string> names_in(Tokens tokens) {
        std::vector<std::string> names;
        for (size_t i = 0; i < tokens.size(); ++i)
            if (tokens[i] == "as")
                ++i;
            else if (!has_part("(),", tokens[i]))
                names.emplace_back(tokens[i]);
        return names;
    }

    void note_calls(Tokens tokens) {
        const Certainty certainty = blocks_.back().certainty;
        for (size_t i = 0; i + 2 < tokens.size(); ++i) {
            if (tokens[i + 1] != "(") continue;
            if (certainty > Certainty::in_function) called_.insert(tokens[i]);
            const bool imports = tokens[i].ends_with("import_module") || tokens[i] == "__import__";
            if (const std::string_view name = string_in(tokens[i + 2]); imports && !name.empty())
                statements_.push_back({std::string(name), {}, std::min(certainty, Certainty::conditional), true});
        }
    }

    PythonConditions conditions_;
    std::vector<Block> blocks_{1};
    std::vector<ImportStatement> statements_;
    std::vector<Function> functions_;
    std::set<std::string_view> called_;  ///< While the script is imported.
};

}  // namespace

std::vector<ImportStatement> import_statements(std::string_view script, const PythonTarget& target) {
    return StatementReader(target).read(script);
}

}  // namespace libdoctor
