#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace libdoctor {

/// Nothing where the text of a script does not show the value.
using ShellValue = std::optional<std::string>;

struct ShellSources {
    std::function<ShellValue(std::string_view name)> variable;
    std::function<ShellValue(std::string_view commands)> output;
};

/// What a shell makes of a word, before it splits it. In a `pattern`, wildcards stay as they are.
ShellValue expand_word(std::string_view word, const ShellSources& sources, bool is_pattern = false);

/// Nothing for a pattern with [...], which is not understood.
std::optional<bool> matches_shell_pattern(const ShellValue& text, const ShellValue& pattern);

}  // namespace libdoctor
