#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "format/text/shell_words.h"

namespace libdoctor {

/// What is known of a shell at one point of its script.
struct ShellState {
    struct Variable {
        ShellValue value = "";
        std::optional<bool> is_exported = false;
        size_t line = 0;  ///< 0 for one that the script has not set.
        std::string_view script;
    };
    enum class Flow : uint8_t { running, continuing, breaking, returning, exited };

    std::map<std::string, Variable, std::less<>> variables;
    ShellValue directory;
    Flow flow = Flow::running;
    Flow doubtful_flow = Flow::running;  ///< The farthest jump that a doubtful branch has made.

    bool may_have_left() const { return doubtful_flow != Flow::running; }

    ShellValue value_of(std::string_view name) const;
    /// Keeps what holds whichever of the two ways the script has taken.
    void merge(ShellState other);
};

}  // namespace libdoctor
