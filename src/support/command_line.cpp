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
    return both;
}

std::string for_posix_shell(const CommandLine& command) {
    std::string text;
    for (const CommandLine::Step& step : command.steps()) {
        if (!text.empty()) text += " &&";
        for (const std::string& word : step.words) text += (text.empty() ? "" : " ") + shell_word(word);
        if (!step.output.empty()) text += " > " + shell_path(step.output);
    }
    return text;
}

}  // namespace libdoctor
