#include "format/text/shell_commands.h"

#include <algorithm>
#include <vector>

#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {
namespace {

ShellStatus test_file(std::string_view option, const ShellValue& path, const FileTree& files) {
    if (!path) return std::nullopt;
    if (option == "-h" || option == "-L") return static_cast<bool>(files.read_link(*path));
    if (option == "-f") return files.is_file(*path);
    if (option == "-d") return files.is_directory(*path);
    const auto status = files.status(*path);
    if (option == "-x") return status && status->is_executable();
    if (option == "-s") return status && status->size > 0;
    return option == "-e" || option == "-r" ? ShellStatus(static_cast<bool>(status)) : std::nullopt;
}

}  // namespace

ShellValue path_from(const ShellValue& directory, const ShellValue& path) {
    if (!path || path->empty() || is_absolute(*path)) return path;
    return directory ? ShellValue(join_path(*directory, *path)) : std::nullopt;
}

ShellStatus evaluate_test(ShellWords words, const FileTree& files, const ShellValue& directory) {
    constexpr size_t most_words = 4;
    if (words.empty() || words.size() > most_words || contains(words, std::nullopt)) return std::nullopt;
    const auto word = [&](size_t i) { return words[i].value_or(""); };
    if (words.size() == 1) return !word(0).empty();
    if (word(0) == "!") {
        const ShellStatus inner = evaluate_test(words.subspan(1), files, directory);
        return inner ? ShellStatus(!*inner) : std::nullopt;
    }
    if (words.size() == 2 && (word(0) == "-n" || word(0) == "-z")) return word(1).empty() == (word(0) == "-z");
    if (words.size() == 2) return test_file(word(0), path_from(directory, words[1]), files);
    if (words.size() == 3 && matches_any(word(1), "= == !=")) return (word(0) == word(2)) == (word(1) != "!=");
    return std::nullopt;
}

ShellValue output_of_command(ShellWords words, const FileTree& files, const ShellValue& directory) {
    if (contains(words, std::nullopt)) return std::nullopt;
    const std::string name(base_name(words[0].value_or("")));
    std::vector<std::string> options;
    std::vector<std::string> operands;
    for (const ShellValue& word : words.subspan(1))
        if (const std::string text = word.value_or(""); text != "--")
            (text.starts_with('-') ? options : operands).push_back(text);
    if (name == "pwd")
        return directory && (contains(options, "-P") || words[0] != name) ? files.resolved(*directory) : directory;
    if (operands.size() != 1) return std::nullopt;
    const std::string& operand = operands[0];
    if (options.empty() && name == "echo") return operand;
    if (options.empty() && name == "dirname" && !operand.ends_with('/')) return directory_of(operand);
    if (options.empty() && name == "basename" && !operand.ends_with('/')) return std::string(base_name(operand));
    const ShellValue path = path_from(directory, operand);
    const auto resolves = [](const std::string& option) { return matches_any(option, "-f -e -m --canonicalize*"); };
    if (!path || !matches_any(name, "readlink realpath") || !std::ranges::all_of(options, resolves))
        return std::nullopt;
    return name == "readlink" && options.empty() ? files.read_link(*path).or_empty() : files.resolved(*path);
}

}  // namespace libdoctor
