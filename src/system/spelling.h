#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace libdoctor {

// Inside libdoctor, text is UTF-8 and paths have forward slashes. On Windows these convert, and elsewhere they do not.

/// Without the program's name. On Windows, wildcards are expanded here.
std::vector<std::string> command_line_words(int count, char** words);

/// For output. `backslash` is how its format writes one.
std::string with_host_paths(std::string text, std::string_view backslash);

std::filesystem::path native_path(const std::string& path);

}  // namespace libdoctor
