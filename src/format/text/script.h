#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace libdoctor {

/// A #! line as the kernel splits it: a path, and everything after it as one argument.
struct ScriptLine {
    std::string interpreter;
    std::string argument;
    bool is_cut = false;  ///< The path goes on past the bytes that the kernel reads.
};

std::optional<ScriptLine> read_script_line(std::string_view bytes);

/// The command that `#!/usr/bin/env ...` goes on to start. Empty for any other line.
std::string command_behind_env(const ScriptLine& line);

bool is_shell(std::string_view program);

}  // namespace libdoctor
