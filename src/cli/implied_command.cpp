#include "cli/implied_command.h"

#include "cli/commands.h"
#include "format/text/messages/loader_messages.h"
#include "jobs/check/check.h"
#include "libdoctor/error.h"
#include "support/escape.h"
#include "support/paths.h"
#include "support/text.h"
#include "system/disk_tree.h"
#include "system/streams.h"

namespace libdoctor {
namespace {

bool is_program(const std::string& word) {
    const auto disk = open_disk();
    if (is_library_name(word) || word.starts_with('-')) return false;
    return has_slash(word) ? disk->is_file(word) && disk->status(word)->is_executable()
                           : !find_on_path(*disk, this_environment(), word).empty();
}

/// Not a binary, an archive or a script.
bool is_plain_text_file(const std::string& path) {
    constexpr size_t glance = 1024;
    const auto disk = open_disk();
    if (!disk->is_file(path) || is_library_name(path)) return false;
    const std::string start = disk->read_start(path, glance).or_empty();
    const bool is_utf16 = start.starts_with("\xff\xfe") || start.starts_with("\xfe\xff");
    return !start.starts_with("#!") && (is_utf16 || start.find('\0') == std::string::npos);
}

bool is_script_name(const std::string& word) { return matches_any(word, "*.py *.js *.mjs *.cjs"); }

}  // namespace

std::optional<std::string> message_in(const Arguments& arguments) {
    const std::vector<std::string>& words = arguments.targets;
    if (!arguments.is_command_implied || arguments.pid != 0 || !arguments.settings.imports.empty() ||
        !arguments.settings.destdirs.empty())
        return std::nullopt;
    if (words.empty() || words == std::vector<std::string>{"-"}) {
        std::string piped = words.empty() && !has_piped_input() ? "" : read_user_text("-", end_of_log);
        return trim(piped).empty() && words.empty() ? std::nullopt : std::optional(std::move(piped));
    }
    std::string text;
    for (const std::string& word : words) text += (text.empty() ? "" : " ") + word;
    if (is_plain_text_file(text) && !is_script_name(text)) {
        std::string log = read_user_text(text);
        return matches_any(text, "*.log *.txt *.out *.err") || !find_failures(log).empty()
                   ? std::optional(std::move(log))
                   : std::nullopt;
    }
    if (!has_part(text, " ") || open_disk()->link_status(text)) return std::nullopt;
    const bool is_sentence = words.size() == 1 && (has_part(text, ": ") || has_part(text, "\n"));
    return is_sentence || !find_failures(text).empty() ? std::optional(text) : std::nullopt;
}

void reject_if_command(const std::vector<std::string>& words) {
    if (words.size() < 2 || !is_program(words[0])) return;
    if (host_system() != "Linux") return;
    std::string line = "libdoctor run --";
    for (const std::string& word : words) line += " " + shell_word(word);
    throw Error("that looks like a command with its arguments. To run it and see why it fails: " + line);
}

void reject_if_command_with_arguments(const std::vector<std::string>& words, Session& session) {
    if (words.size() < 2 || session.sysroot.is_root() || !is_program(words[0])) return;
    const auto is_argument = [&](const std::string& word) {
        return is_plain_text_file(word) || is_script_name(word) || names_nothing(session, word);
    };
    if (!is_script_name(words[0]) && std::any_of(words.begin() + 1, words.end(), is_argument)) reject_if_command(words);
}

}  // namespace libdoctor
