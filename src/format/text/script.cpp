#include "format/text/script.h"

#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {
namespace {

/// A carriage return is no blank to the kernel, which is why scripts from Windows fail.
std::string_view without_blanks(std::string_view text) {
    text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
    return text.substr(0, text.find_last_not_of(" \t") + 1);
}

}  // namespace

std::optional<ScriptLine> read_script_line(std::string_view bytes) {
    constexpr size_t kernel_buffer = 256;
    if (!bytes.starts_with("#!")) return std::nullopt;
    std::string_view line = bytes.substr(2, kernel_buffer - 3);
    line = without_blanks(line.substr(0, line.find_first_of(std::string_view("\n\0", 2))));
    const size_t end = std::min(line.find_first_of(" \t"), line.size());
    const auto path_end = static_cast<size_t>(line.data() - bytes.data()) + end;
    const bool is_cut = path_end == kernel_buffer - 1 && path_end < bytes.size() &&
                        !contains(std::string_view(" \t\n\0", 4), bytes[path_end]);
    return ScriptLine{std::string(line.substr(0, end)), std::string(without_blanks(line.substr(end))), is_cut};
}

std::string command_behind_env(const ScriptLine& line) {
    if (base_name(line.interpreter) != "env") return {};
    if (!line.argument.starts_with('-')) return line.argument;
    if (!line.argument.starts_with("-S")) return {};

    bool is_operand_of_option = false;
    for (const std::string_view word : split_words(std::string_view(line.argument).substr(2))) {
        if (word.find_first_of("$'\"\\") != std::string_view::npos || word.starts_with("PATH=")) return {};
        if (!is_operand_of_option && !word.starts_with('-') && !has_part(word, "=")) return std::string(word);
        is_operand_of_option = word == "-u" || word == "-C";
    }
    return {};
}

bool is_shell(std::string_view program) { return matches_any(base_name(program), "sh bash dash ash ksh zsh"); }

}  // namespace libdoctor
