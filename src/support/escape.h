#pragma once

#include <string>
#include <string_view>

// Text from files must stay text wherever it is shown or pasted.
namespace libdoctor {

/// Writes control codes, direction overrides and bytes that are not UTF-8 as \xNN.
std::string printable(std::string_view text);

/// One word of a POSIX shell command, made of printable characters only.
std::string shell_word(std::string_view text);

/// As shell_word, for a file operand: a leading dash cannot be taken for an option.
std::string shell_path(std::string_view path);

}  // namespace libdoctor
