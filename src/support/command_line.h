#pragma once

#include <initializer_list>
#include <string>
#include <vector>

namespace libdoctor {

/// A command to paste, as words. It is quoted for a shell only when it is shown.
class CommandLine {
public:
    struct Step {
        std::vector<std::string> words;
        std::string output;  ///< The file that gets what it prints. May be empty.
    };

    CommandLine() = default;
    CommandLine(std::initializer_list<std::string> words) : steps_{{words}} {}
    explicit CommandLine(std::vector<std::string> words) : steps_{{std::move(words)}} {}

    // These give no command if any part is none.

    /// More words for the last step.
    CommandLine with(const std::vector<std::string>& words) const;
    /// The same for names from a file, which must not pass for options.
    CommandLine with_names(const std::vector<std::string>& names) const;
    CommandLine into(std::string file) const;
    /// The other runs only if this succeeds.
    CommandLine then(const CommandLine& other) const;

    /// For a command that is to be pasted on Windows.
    CommandLine in_powershell(bool is_so = true) const;

    bool is_for_powershell() const { return is_for_powershell_; }
    bool empty() const { return steps_.empty(); }
    const std::vector<Step>& steps() const { return steps_; }

private:
    std::vector<Step> steps_;
    bool is_for_powershell_ = false;
};

/// Quoted for a POSIX shell, or for PowerShell.
std::string for_shell(const CommandLine& command);

std::string powershell_word(std::string_view text);

}  // namespace libdoctor
