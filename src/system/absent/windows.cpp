#include "system/host.h"
#include "system/spelling.h"

namespace libdoctor {

std::string windows_folder() { return {}; }

std::vector<std::string> known_dlls() { return {}; }

std::string registered_python() { return {}; }

std::vector<std::string> command_line_words(int count, char** words) { return {words + 1, words + count}; }

std::string with_host_paths(std::string text, std::string_view /*backslash*/) { return text; }

std::filesystem::path native_path(const std::string& path) { return path; }

}  // namespace libdoctor
