#include "format/text/shell_script.h"

#include <algorithm>
#include <array>
#include <deque>
#include <utility>

#include <fmt/format.h>

#include "format/text/shell_commands.h"
#include "format/text/shell_state.h"
#include "format/text/shell_syntax.h"
#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {
namespace {

using Flow = ShellState::Flow;

/// The NAME of NAME=VALUE or NAME+=VALUE, or nothing.
std::string_view assigned_name(std::string_view word) {
    const auto end = static_cast<size_t>(std::ranges::find_if_not(word, is_word_character) - word.begin());
    return word.substr(end).starts_with('=') || word.substr(end).starts_with("+=") ? word.substr(0, end) : "";
}

/// Goes through a script as a shell would. Where a condition is not known, it takes both ways.
class ScriptReader {
public:
    /// With a `watched` variable, every line counts as one that may be reached.
    ScriptReader(const FileTree& files, const Environment& environment, std::vector<std::string_view> wanted,
                 std::string_view watched = {})
        : files_(files), wanted_(std::move(wanted)), watched_(watched) {
        for (const auto& [name, value] : environment) state_.variables[name] = {value, true};
        state_.directory = files.working_directory();
    }

    void read(const std::string& script) {
        state_.variables["0"] = {script};
        read_file(script);
    }

    ScriptRun result;
    std::vector<Assignment> assignments;

private:
    std::string place() const { return fmt::format("line {} of {}", line_, script_); }
    void note_gap(std::string_view predicate) {
        if (result.gap.empty()) result.gap = fmt::format("{} {}", place(), predicate);
    }
    /// From here on, any variable may have any value.
    ShellStatus lose_track(std::string_view predicate) {
        note_gap(predicate);
        is_lost_ = true;
        return std::nullopt;
    }

    void read_file(const std::string& path) {
        const Result<std::string> text =
            files_.is_file(path) ? files_.read_start(path, longest_script + 1) : Failure{Errno::no_entry};
        steps_ += text ? text->size() : 0;
        if (!text || text->size() > longest_script) {
            is_lost_ = true;
            if (result.gap.empty()) result.gap = path + (text ? " is too long" : " cannot be read");
            return;
        }
        const std::string_view outer = std::exchange(script_, texts_.emplace_back(path));
        const ShellValue outer_source = std::exchange(state_.variables["BASH_SOURCE"].value, path);
        catching(Flow::returning, [&] { run(trees_.emplace_back(parse_shell(texts_.emplace_back(*text)))); });
        state_.variables["BASH_SOURCE"].value = outer_source;
        script_ = outer;
    }

    /// Runs what a jump of this kind, or a shorter one, would leave.
    void catching(Flow jump, const std::function<void()>& work) {
        const Flow earlier = state_.doubtful_flow;
        work();
        if (state_.flow <= jump) state_.flow = Flow::running;
        if (state_.doubtful_flow <= jump) state_.doubtful_flow = earlier;
    }

    ShellStatus run(const ShellNode& node) {
        constexpr size_t most_steps = 2'000'000;
        constexpr unsigned deepest = 200;
        if (state_.flow != Flow::running) return std::nullopt;
        steps_ += 1 + node.words.size();
        if (steps_ > most_steps || depth_ > deepest) return lose_track("takes too many steps to follow");
        line_ = node.line;
        ++depth_;
        const ShellStatus status = run_by_kind(node);
        --depth_;
        return watched_.empty() ? status : std::nullopt;
    }

    ShellStatus run_by_kind(const ShellNode& node) {
        using enum ShellNode::Kind;
        ShellStatus status = true;
        switch (node.kind) {
            case simple: return run_simple(node);
            case chain: return run_chain(node);
            case branches: return run_branches(node.children);
            case choice: return run_choice(expand(node.words[0]), node.children);
            case for_loop:
            case while_loop: catching(Flow::breaking, [&] { run_loop(node); }); return std::nullopt;
            case unreadable: return lose_track("is not understood");
            case negation:
                status = as_condition(node.children[0]);
                return status ? ShellStatus(!*status) : std::nullopt;
            case function:
                functions_[node.words[0]] = node.children.data();
                if (!watched_.empty()) perhaps([&] { run(node.children[0]); });
                break;
            case list:
                for (const ShellNode& child : node.children) status = run(child);
                break;
            case pipeline:
            case subshell:
                for (const ShellNode& child : node.children) in_subshell([&] { status = run(child); });
                break;
        }
        return status;
    }

    ShellState copy_of_state() {
        for (const auto& [name, variable] : state_.variables)
            steps_ += 1 + (variable.value ? variable.value->size() / 256 : 0);
        return state_;
    }

    void in_subshell(const std::function<void()>& work) {
        ShellState outer = copy_of_state();
        work();
        state_ = std::move(outer);
    }

    void either(const std::function<void()>& one, const std::function<void()>& other) {
        ShellState before = copy_of_state();
        ++doubt_;
        one();
        std::swap(before, state_);
        other();
        --doubt_;
        state_.merge(std::move(before));
    }
    void perhaps(const std::function<void()>& work) {
        either(work, [] {});
    }

    /// A program whose failure the script handles may be allowed to fail.
    ShellStatus as_condition(const ShellNode& node) {
        ++doubt_;
        const ShellStatus status = run(node);
        --doubt_;
        return status;
    }

    ShellStatus run_chain(const ShellNode& node) {
        const auto step = [&](size_t i) {
            return i < node.words.size() && node.words[i] == "||" ? as_condition(node.children[i])
                                                                  : run(node.children[i]);
        };
        ShellStatus status = step(0);
        for (size_t i = 1; i < node.children.size(); ++i)
            if (!status)
                perhaps([&] { step(i); });
            else if (*status == (node.words[i - 1] == "&&"))
                status = step(i);
        return status;
    }

    /// Runs the body if the status is true, and what is given otherwise.
    void branch(ShellStatus status, const ShellNode& body, const std::function<void()>& otherwise) {
        ++depth_;
        if (!status || !watched_.empty())
            either([&] { run(body); }, otherwise);
        else if (*status)
            run(body);
        else
            otherwise();
        --depth_;
    }

    ShellStatus run_branches(std::span<const ShellNode> parts) {
        constexpr unsigned deepest = 200;
        if (depth_ > deepest) return lose_track("has too many branches");
        if (parts.size() < 2) return parts.empty() ? true : run(parts[0]);
        branch(as_condition(parts[0]), parts[1], [&] { run_branches(parts.subspan(2)); });
        return std::nullopt;
    }

    ShellStatus run_choice(const ShellValue& subject, std::span<const ShellNode> arms) {
        constexpr unsigned deepest = 200;
        if (arms.empty()) return true;
        if (depth_ > deepest) return lose_track("has too many branches");
        ShellStatus fits = false;
        for (const std::string_view pattern : arms[0].words)
            if (const ShellStatus each = matches_shell_pattern(subject, expand(pattern, true));
                fits != true && each != false)
                fits = each;
        branch(fits, arms[0], [&] { run_choice(subject, arms.subspan(1)); });
        return std::nullopt;
    }

    void run_loop(const ShellNode& node) {
        constexpr size_t most_rounds = 40;
        const bool is_for = node.kind == ShellNode::Kind::for_loop;
        const std::vector<ShellValue> values =
            is_for ? expand_all(std::span(node.words).subspan(1)) : std::vector<ShellValue>();
        const auto body = [&](const ShellValue& value) {
            if (is_for) set(node.words[0], value);
            catching(Flow::continuing, [&] { run(node.children.back()); });
        };
        ShellStatus goes_on = contains(values, std::nullopt) ? std::nullopt : ShellStatus(true);
        for (size_t round = 0; goes_on == true && state_.flow == Flow::running; ++round) {
            goes_on = is_for ? round < values.size() : as_condition(node.children[0]);
            if (round == most_rounds) goes_on.reset();
            if (goes_on == true) body(is_for ? values[round] : std::nullopt);
        }
        // Twice, so that what one round takes from the last becomes unknown too.
        for (int round = 0; !goes_on && round < 2; ++round) perhaps([&] { body(std::nullopt); });
    }

    ShellValue expand(std::string_view word, bool is_pattern = false) {
        const auto output = [&](std::string_view commands) {
            const size_t line = line_;
            steps_ += commands.size();
            ShellValue outer = std::exchange(output_, "");
            in_subshell([&] { as_condition(trees_.emplace_back(parse_shell(commands, line))); });
            line_ = line;
            return std::exchange(output_, std::move(outer));
        };
        ShellValue value =
            expand_word(word, {[&](std::string_view name) { return state_.value_of(name); }, output}, is_pattern);
        steps_ += value ? value->size() / 64 : 0;
        return value;
    }

    std::vector<ShellValue> expand_all(std::span<const std::string_view> words) {
        std::vector<ShellValue> fields;
        for (const std::string_view word : words) {
            ShellValue value = expand(word);
            const bool is_split = word.find_first_of("\"'\\") == std::string_view::npos && words[0] != "[[";
            if (!value || !is_split)
                fields.push_back(std::move(value));
            else
                for (const std::string_view field : split_words(*value)) fields.emplace_back(field);
        }
        return fields;
    }

    void set(std::string_view name, const ShellValue& value) {
        constexpr size_t most_kept = 1000;
        if (name == watched_ && assignments.size() < most_kept)
            assignments.push_back({line_, value.value_or(""), std::string(script_)});
        ShellState::Variable& variable = state_.variables[std::string(name)];
        variable = {state_.may_have_left() ? std::nullopt : value, exports_all_ ? true : variable.is_exported, line_,
                    script_};
    }

    void assign(std::string_view word) {
        const std::string_view name = assigned_name(word);
        const std::string_view rest = word.substr(word.find('=') + 1);
        const ShellValue value = rest.starts_with('(') ? std::nullopt : expand(rest, true);
        const ShellValue start = word[name.size()] == '+' ? state_.value_of(name) : "";
        set(name, start && value ? ShellValue(*start + *value) : std::nullopt);
    }

    void declare(std::span<const std::string_view> words) {
        for (const std::string_view word : words.subspan(1)) {
            const std::string_view name = assigned_name(word);
            if (!name.empty()) assign(word);
            if (name.empty() && !word.starts_with('-') && !std::ranges::all_of(word, is_word_character))
                lose_track("sets a variable whose name is not known");
            if (words[0] == "export" || contains(words, "-x"))
                state_.variables[std::string(name.empty() ? word : name)].is_exported = true;
        }
    }

    ShellStatus run_simple(const ShellNode& node) {
        const auto name =
            std::ranges::find_if(node.words, [](std::string_view word) { return assigned_name(word).empty(); });
        const std::span<const std::string_view> words(name, node.words.end());
        if (words.empty() || matches_any(words[0], "export local readonly declare typeset")) {
            for (const std::string_view word : std::span(node.words.begin(), name)) assign(word);
            if (!words.empty()) declare(words);
            return std::nullopt;
        }
        if (words[0].starts_with("((")) return std::nullopt;
        const std::vector<ShellValue> fields = expand_all(words);
        // What stands before a command holds for that command alone.
        std::map<std::string, ShellState::Variable> before;
        for (const std::string_view word : std::span(node.words.begin(), name)) {
            const std::string variable(assigned_name(word));
            before.try_emplace(variable, state_.variables[variable]);
            assign(word);
            state_.variables[variable].is_exported = true;
        }
        const ShellStatus status = run_command(fields);
        for (auto& [variable, earlier] : before) state_.variables[variable] = std::move(earlier);
        return status;
    }

    ShellStatus run_command(ShellWords words) {
        if (words.empty()) return true;
        if (!words[0]) return lose_track("starts a command whose name is not known");
        const std::string name = words[0].value_or("");
        const ShellWords rest = words.subspan(1);
        if (const auto function = functions_.find(name); function != functions_.end())
            return call(*function->second, rest);
        if (name == "true" || name == "false" || name == ":") return name != "false";
        if (name == "test") return evaluate_test(rest, files_, state_.directory);
        if ((name == "[" || name == "[[") && !rest.empty())
            return evaluate_test(rest.first(rest.size() - 1), files_, state_.directory);
        if (name == "cd") return change_directory(rest);
        if (name == "exec") return replace_shell(rest);
        if (name == "." || name == "source") {
            const ShellValue path = rest.empty() ? std::nullopt : path_from(state_.directory, rest[0]);
            if (!path) return lose_track("reads a file whose name is not known");
            if (watched_.empty()) read_file(*path);
            return std::nullopt;
        }
        if (matches_any(name, "eval alias pushd popd")) return lose_track("uses " + name);
        if (run_builtin(name, rest)) return std::nullopt;
        const ShellValue printed = output_of_command(words, files_, state_.directory);
        output_ = output_ == "" ? printed : std::nullopt;
        if (!matches_any(name, "echo printf pwd type hash kill") && !(name == "command" && contains(rest, "-v")))
            start(words, !printed);
        return printed ? ShellStatus(true) : std::nullopt;
    }

    /// False for any other command.
    bool run_builtin(const std::string& name, ShellWords rest) {
        constexpr std::array jumps{"", "continue", "break", "return", "exit"};
        if (const auto* jump = std::ranges::find(jumps, name); jump != jumps.end()) {
            if (watched_.empty()) state_.flow = static_cast<Flow>(jump - jumps.begin());
        } else if (name == "unset" || name == "read" || name == "getopts") {
            for (const ShellValue& word : rest) set(word.value_or(""), name == "unset" ? ShellValue("") : std::nullopt);
        } else if (name == "set" || name == "shift") {
            if (name == "shift" || contains(rest, "--")) set_arguments({});
            if (contains(rest, "-a") || contains(rest, "+a")) exports_all_ = contains(rest, "-a");
        } else {
            return matches_any(name, "trap umask ulimit shopt wait let");
        }
        return true;
    }

    /// Returns the earlier ones.
    std::vector<ShellValue> set_arguments(ShellWords arguments) {
        std::vector<ShellValue> earlier;
        for (size_t i = 0; i < 9; ++i) {
            const std::string name = std::to_string(i + 1);
            earlier.push_back(state_.value_of(name));
            state_.variables[name].value =
                i < arguments.size() && !contains(arguments.first(i), std::nullopt) ? arguments[i] : std::nullopt;
        }
        return earlier;
    }

    ShellStatus call(const ShellNode& body, ShellWords arguments) {
        const std::vector<ShellValue> earlier = set_arguments(arguments);
        catching(Flow::returning, [&] { run(body); });
        set_arguments(earlier);
        return std::nullopt;
    }

    ShellStatus change_directory(ShellWords words) {
        const ShellValue path = words.empty() ? state_.value_of("HOME") : path_from(state_.directory, words.back());
        if (path && !files_.is_directory(*path)) return false;
        state_.directory.reset();
        if (path) state_.directory = contains(words, "-P") ? files_.resolved(*path) : normalize(*path);
        return path ? ShellStatus(true) : std::nullopt;
    }

    ShellStatus replace_shell(ShellWords words) {
        if (words.size() > 1 && words[0] == "-a") words = words.subspan(2);
        if (words.empty()) return true;
        start(words, true);
        if (watched_.empty()) state_.flow = Flow::exited;
        return std::nullopt;
    }

    /// Also looks behind env, nice and their like.
    void start(ShellWords words, bool may_start_arguments) {
        in_subshell([&] {
            while (!words.empty() && words[0] &&
                   matches_any(base_name(*words[0]), "env nice nohup setsid time command")) {
                const bool is_env = base_name(words[0].value_or("")) == "env";
                for (words = words.subspan(1);
                     is_env && !words.empty() && words[0] && !assigned_name(*words[0]).empty();
                     words = words.subspan(1)) {
                    const std::string word = words[0].value_or("");
                    set(assigned_name(word), word.substr(word.find('=') + 1));
                    state_.variables[std::string(assigned_name(word))].is_exported = true;
                }
            }
            if (words.empty()) return;
            if (!words[0] || words[0].value_or("").starts_with('-'))
                return note_gap("starts a command whose name is not known");
            add_start(words[0].value_or(""), doubt_ == 0 && !state_.may_have_left());
            // Such as the program that a debugger or a scheduler is given.
            for (const ShellValue& word : words.subspan(1))
                if (const ShellValue path = path_from(state_.directory, word);
                    may_start_arguments && path && has_slash(word.value_or("")) && word != state_.value_of("0") &&
                    files_.is_file(*path) && files_.status(*path)->is_executable())
                    add_start(*path, false);
        });
    }

    void add_start(const std::string& program, bool is_certain) {
        constexpr size_t most_starts = 100;
        if (is_lost_ || !watched_.empty()) return;
        if (result.starts.size() == most_starts) return note_gap("starts one program too many to follow");
        ScriptStart start{program, place(), state_.directory.value_or("/"), {}, is_certain};
        bool needs_directory = has_slash(program) && !is_absolute(program);
        for (const std::string_view name : wanted_) {
            const ShellState::Variable& variable = state_.variables[std::string(name)];
            if (variable.is_exported == false || (variable.line == 0 && variable.value)) continue;
            if (!variable.value || !variable.is_exported)
                return note_gap(fmt::format("starts {} with a {} that is not known", program, name));
            start.changed[std::string(name)] = {variable.line, *variable.value, std::string(variable.script)};
            needs_directory = needs_directory || !std::ranges::all_of(split_words(*variable.value, ":"), is_absolute);
        }
        if (needs_directory && !state_.directory) return note_gap("starts a program in a directory that is not known");
        result.starts.push_back(std::move(start));
    }

    const FileTree& files_;
    std::vector<std::string_view> wanted_;
    std::string_view watched_;
    std::deque<std::string> texts_;
    std::deque<ShellNode> trees_;
    std::map<std::string_view, const ShellNode*> functions_;
    ShellState state_;
    ShellValue output_;  ///< Of the innermost $(...).
    std::string_view script_;
    size_t line_ = 0;
    size_t steps_ = 0;
    unsigned depth_ = 0;
    unsigned doubt_ = 0;  ///< How many conditions and doubtful branches enclose the command.
    bool exports_all_ = false;
    bool is_lost_ = false;
};

}  // namespace

std::vector<Assignment> assignments_to(const FileTree& files, const std::string& script, std::string_view variable,
                                       Environment environment) {
    if (!files.is_file(script) || !has_part(files.read_start(script, longest_script).or_empty(), variable)) return {};
    environment.erase(std::string(variable));
    ScriptReader reader(files, environment, {}, variable);
    reader.read(script);
    return std::move(reader.assignments);
}

ScriptRun follow_shell_script(const FileTree& files, const std::string& script, const Environment& environment,
                              const std::vector<std::string_view>& wanted) {
    ScriptReader reader(files, environment, wanted);
    reader.read(script);
    return std::move(reader.result);
}

}  // namespace libdoctor
