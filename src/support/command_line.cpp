#include "support/command_line.h"

#include <algorithm>

#include "support/escape.h"
#include "support/text.h"

namespace libdoctor {

CommandLine CommandLine::with(const std::vector<std::string>& words) const {
    CommandLine longer = *this;
    if (!empty()) append(longer.steps_.back().words, words);
    return longer;
}

CommandLine CommandLine::with_names(const std::vector<std::string>& names) const {
    const auto is_no_name = [](const std::string& name) { return name.empty() || name.starts_with('-'); };
    return std::ranges::any_of(names, is_no_name) ? CommandLine() : with(names);
}

CommandLine CommandLine::into(std::string file) const {
    CommandLine redirected = *this;
    if (!empty()) redirected.steps_.back().output = std::move(file);
    return redirected;
}

CommandLine CommandLine::then(const CommandLine& other) const {
    if (empty() || other.empty()) return {};
    CommandLine both = *this;
    append(both.steps_, other.steps_);
    both.is_for_powershell_ |= other.is_for_powershell_;
    return both;
}

CommandLine CommandLine::in_powershell(bool is_so) const {
    CommandLine marked = *this;
    marked.is_for_powershell_ = is_so;
    return marked;
}

std::string powershell_word(std::string_view text) {
    const auto is_plain = [](char c) { return is_word_character(c) || contains(std::string_view("/\\.:=+-"), c); };
    if (!text.empty() && std::ranges::all_of(text, is_plain)) return std::string(text);
    // PowerShell also ends a string at a typographic quote.
    std::string quoted = printable(text);
    for (const std::string quote : {"'", "\u2018", "\u2019", "\u201a", "\u201b"})
        quoted = replace_all(quoted, quote, std::string(quote).append(quote));
    return "'" + quoted + "'";
}

std::string for_shell(const CommandLine& command) {
    const bool is_powershell = command.is_for_powershell();
    std::string text;
    for (const CommandLine::Step& step : command.steps()) {
        std::string line;
        for (const std::string& word : step.words)
            line += (line.empty() ? "" : " ") + (is_powershell ? powershell_word(word) : shell_word(word));
        if (is_powershell && line.starts_with('\'')) line.insert(0, "& ");
        if (!step.output.empty())
            line += " > " + (is_powershell ? powershell_word(step.output) : shell_path(step.output));
        if (text.empty())
            text = line;
        else
            text += is_powershell ? "; if ($?) { " + line + " }" : " && " + line;
    }
    return text;
}

}  // namespace libdoctor
