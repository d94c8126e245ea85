#include "format/text/shell_script.h"

#include <set>
#include <span>

#include "format/text/shell_words.h"
#include "support/text.h"

namespace libdoctor {
namespace {

/// The NAME of NAME=VALUE, or nothing.
std::string_view assigned_name(std::string_view word) {
    const std::string_view name = word.substr(0, word.find('='));
    return name.size() < word.size() && std::ranges::all_of(name, is_word_character) ? name : "";
}

/// Goes through a script from top to bottom, and keeps its variables.
class ScriptReader {
public:
    explicit ScriptReader(ShellVariables variables) : variables_(std::move(variables)) {}

    void read(std::string_view script) {
        size_t number = 0;
        for (const std::string_view line : split(script.substr(0, longest_script), "\n")) {
            ++number;
            is_after_condition_ = false;
            for (const ShellCommand& command : split_commands(line)) take(command, number);
        }
        if (script.size() > longest_script) is_lost = true;
    }

    std::multimap<std::string, Assignment, std::less<>> assignments;  ///< Also the uncertain ones.
    std::set<std::string, std::less<>> exported;
    std::optional<std::string> last_program;  ///< Of the last command, if it is certain to be started.
    bool is_lost = false;                     ///< It does what cannot be followed.

    const ShellVariables& variables() const { return variables_; }

private:
    void assign(std::string_view word, size_t line) {
        const std::string name(assigned_name(word));
        const std::optional<std::string> value = expand_word(word.substr(name.size() + 1), variables_);
        assignments.insert({name, {line, value.value_or("")}});
        if (value && depth_ == 0 && !is_after_condition_) {
            variables_.values[name] = *value;
            variables_.unknown.erase(name);
        } else {
            variables_.unknown.insert(name);
        }
    }

    void take(const ShellCommand& command, size_t line) {
        std::span<const std::string_view> words = command.words;
        for (; !words.empty() && matches_any(words[0], "if for while until case then else elif do { *()");
             words = words.subspan(1))
            if (matches_any(words[0], "if for while until case {")) ++depth_;
        if (!words.empty() && matches_any(words[0], "fi done esac }") && depth_ > 0) --depth_;
        if (!words.empty() && matches_any(words[0], ". source eval")) is_lost = true;
        if (!words.empty()) take_simple_command(words, line);
        is_after_condition_ = command.is_condition;
    }

    void take_simple_command(std::span<const std::string_view> words, size_t line) {
        const bool exports = words[0] == "export";
        const bool unsets = words[0] == "unset";
        const auto is_prelude = [](std::string_view word) {
            return matches_any(word, "exec env") || !assigned_name(word).empty();
        };
        const auto program = exports || unsets ? words.end() : std::ranges::find_if_not(words, is_prelude);
        for (const std::string_view word : std::span(words.begin(), program)) {
            const std::string_view name = assigned_name(word);
            if (!name.empty()) assign(word, line);
            if (unsets) variables_.unknown.emplace(word);
            if (exports || program != words.end()) exported.emplace(name.empty() ? word : name);
        }
        if (program == words.end() || *program == "exit") return;
        last_program = depth_ == 0 && !is_after_condition_ ? expand_word(*program, variables_) : std::nullopt;
        if (*program == "cd") variables_.unknown.insert("PWD");
    }

    ShellVariables variables_;
    size_t depth_ = 0;
    bool is_after_condition_ = false;
};

ShellVariables variables_at_start(const std::string& path, Environment environment,
                                  const std::function<std::string(const std::string&)>& resolve) {
    environment["0"] = environment["BASH_SOURCE"] = path;
    return {.values = std::move(environment), .resolve = resolve};
}

std::vector<Assignment> read_assignments(std::string_view script, std::string_view variable, ShellVariables start) {
    if (!has_part(script, variable)) return {};
    ScriptReader reader(std::move(start));
    reader.read(script);
    std::vector<Assignment> found;
    for (auto [each, end] = reader.assignments.equal_range(variable); each != end; ++each)
        found.push_back(each->second);
    return found;
}

}  // namespace

std::vector<Assignment> assignments_to(std::string_view script, std::string_view variable, Environment environment) {
    environment.erase(std::string(variable));
    return read_assignments(script, variable, {.values = std::move(environment), .unknown = {"0"}});
}

std::vector<Assignment> assignments_when_run(std::string_view script, const std::string& path,
                                             std::string_view variable,
                                             const std::function<std::string(const std::string&)>& resolve) {
    return read_assignments(script, variable, variables_at_start(path, {}, resolve));
}

std::optional<Wrapper> read_wrapper(std::string_view script, const std::string& path, const Environment& environment,
                                    const std::vector<std::string_view>& wanted,
                                    const std::function<std::string(const std::string&)>& resolve) {
    ScriptReader reader(variables_at_start(path, environment, resolve));
    reader.read(script);
    if (reader.is_lost || !reader.last_program) return std::nullopt;

    Wrapper wrapper{*reader.last_program};
    const ShellVariables& end = reader.variables();
    for (const std::string_view name : wanted) {
        if (end.unknown.contains(name)) return std::nullopt;
        const auto [first, last] = reader.assignments.equal_range(name);
        if (first != last && (reader.exported.contains(name) || environment.contains(name)))
            wrapper.exported[std::string(name)] = std::prev(last)->second;
    }
    // What is relative would count from a directory that is not known.
    const auto is_relative = [](std::string_view part) { return !part.empty() && !part.starts_with('/'); };
    const auto has_relative_part = [&](const auto& entry) {
        return std::ranges::any_of(split(entry.second.value, ":"), is_relative);
    };
    if (end.unknown.contains("PWD") &&
        (is_relative(wrapper.program) || std::ranges::any_of(wrapper.exported, has_relative_part)))
        return std::nullopt;
    return wrapper;
}

}  // namespace libdoctor
