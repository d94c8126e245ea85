#pragma once

#include <string_view>
#include <vector>

namespace libdoctor {

/// One statement line of Python, which may go on over several lines of text.
struct PythonLine {
    size_t indent = 0;
    std::string_view text;
    bool has_semicolon = false;
};

/// Without empty lines and lines of comment. Any bytes give some result.
std::vector<PythonLine> python_lines(std::string_view script);

/// Names with their dots, strings with their quotes, numbers and operators. Comments are left out.
std::vector<std::string_view> python_tokens(std::string_view line);

/// Empty unless the token is a plain string.
std::string_view string_in(std::string_view token);

}  // namespace libdoctor
