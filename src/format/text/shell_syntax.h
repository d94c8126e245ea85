#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace libdoctor {

/// A command of a shell script. It views the script's text.
struct ShellNode {
    enum class Kind : uint8_t {
        simple,
        list,
        chain,  ///< `words` has the && or || before each child but the first.
        pipeline,
        negation,
        subshell,
        branches,    ///< if: each condition and its body, and then any else.
        choice,      ///< case: `words[0]` is the subject. Each child is a list, with its patterns as words.
        for_loop,    ///< `words` are the variable and its values.
        while_loop,  ///< The condition, and the body.
        function,    ///< `words[0]` is its name.
        unreadable,  ///< A line that could not be parsed.
    };
    Kind kind = Kind::list;
    size_t line = 0;
    std::vector<std::string_view> words;  ///< As written, with their quotes. Redirections are left out.
    std::vector<ShellNode> children;
};

/// The grammar of POSIX, and the commonest additions of bash.
ShellNode parse_shell(std::string_view script, size_t first_line = 1);

/// Where the piece of a word that starts at `at` ends: a quoted string, an expansion in brackets, or else one
/// character.
size_t end_of_shell_piece(std::string_view text, size_t at);

}  // namespace libdoctor
