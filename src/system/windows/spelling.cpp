#include "system/spelling.h"

#include "support/paths.h"
#include "support/text.h"
#include "system/disk_tree.h"
#include "system/windows/win32.h"

namespace libdoctor {
namespace {

/// A message to explain may have backslashes too, so a word is converted only if it looks like a path or is one.
std::string own_word(const FileTree& disk, const std::string& word) {
    if (const size_t equals = word.find('='); word.starts_with("--") && equals != std::string::npos)
        return word.substr(0, equals + 1) + own_word(disk, word.substr(equals + 1));
    const std::string own = from_windows_path(word);
    if (disk.status(own) || disk.is_directory(directory_of(own)))
        return own.size() > 1 && own.ends_with('/') ? own.substr(0, own.size() - 1) : own;
    return is_windows_path(word) && !has_part(word, ": ") ? own : word;
}

/// The length of the path that the text starts with, up to its last slash. A folder's name may have spaces, and a
/// report may have broken the line at one.
size_t length_of_folders(const FileTree& disk, std::string_view text) {
    constexpr size_t longest_name = 300;
    std::string folder;
    size_t end = 0;
    for (size_t next = text.find('/', 1); next != std::string_view::npos && next - end < longest_name;
         next = text.substr(0, end + longest_name).find('/', end + 1)) {
        const std::string_view name = text.substr(end, next - end);
        std::string words;
        for (const std::string_view word : split_words(name, " \n"))
            words += (words.empty() ? "" : " ") + std::string(word);
        // JSON has escapes for letters outside ASCII.
        for (size_t at = words.find("\\u"); at != std::string::npos; at = words.find("\\u")) words.replace(at, 6, "*");
        folder += words;
        if (name.find_first_of(" \n\"';,<") != std::string_view::npos && disk.glob(folder).empty()) break;
        end = next;
    }
    return end + 1;
}

}  // namespace

// The C runtime's own parser, for UTF-16.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" int __wgetmainargs(int* count, wchar_t*** words, wchar_t*** environment, int expands, int* start_mode);

std::vector<std::string> command_line_words(int count, char** /*words*/) {
    wchar_t** wide = nullptr;
    wchar_t** environment = nullptr;
    int start_mode = 0;
    __wgetmainargs(&count, &wide, &environment, 0, &start_mode);
    const auto disk = open_disk();
    std::vector<std::string> words;
    for (int i = 1; i < count; ++i) {
        std::string word = own_word(*disk, to_utf8(wide[i]));
        // A pattern that an option takes is not for files that exist.
        const bool is_pattern =
            word.find_first_of("*?") != std::string::npos && (words.empty() || words.back() != "--exclude");
        const std::vector<std::string> paths =
            is_pattern ? disk->glob(normalize(disk->absolute(from_windows_path(word)))) : std::vector<std::string>();
        if (paths.empty()) words.push_back(std::move(word));
        append(words, paths);
    }
    return words;
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): other systems return it as it is.
std::string with_host_paths(std::string text, std::string_view backslash) {
    const auto disk = open_disk();
    std::string spelled;
    std::string_view rest = text;
    for (size_t at = rest.find('/'); at != std::string_view::npos; at = rest.find('/')) {
        spelled += rest.substr(0, at);
        rest.remove_prefix(at);
        // A URL keeps its slashes.
        const bool is_path = is_on_drive(rest) && !spelled.ends_with('/');
        const size_t length = is_path ? length_of_folders(*disk, rest) : 1;
        const std::string folders = replace_all(rest.substr(0, length), "/UNC:", "//");
        spelled += length > 1 ? replace_all(folders.substr(1), "/", backslash) : "/";
        rest.remove_prefix(length);
    }
    return spelled.append(rest);
}

std::filesystem::path native_path(const std::string& path) { return to_utf16(to_windows_path(path)); }

}  // namespace libdoctor
