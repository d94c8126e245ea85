#include "cli/arguments.h"

#include <CLI/CLI.hpp>

#include "cli/command_texts.h"
#include "cli/configure.h"
#include "cli/implied_command.h"
#include "cli/usage.h"
#include "knowledge/policies.h"
#include "libdoctor/error.h"
#include "support/text.h"
#include "system/disk_tree.h"

namespace libdoctor {
namespace {

/// CLI11 would split a word such as "[a,b]" into a list. No real word ends with a NUL.
void hide_brackets(std::string& word) {
    if (word.starts_with('[')) word += '\0';
}

std::string without_hiding(const std::string& word) { return std::string(up_to_nul(word)); }

bool is_option(const std::string& word) { return word.starts_with('-'); }

bool takes_value(const std::string& option) {
    return std::ranges::any_of(describe_commands(), [&](const CommandUsage& command) {
        return std::ranges::any_of(command.options, [&](const auto& each) {
            return !each.value.empty() && (each.name == option || "-" + each.letter == option);
        });
    });
}

/// Declares the options, and turns what was given into Arguments.
class Parser {
public:
    Parser() {
        app_.set_version_flag("--version", "libdoctor " LIBDOCTOR_VERSION);
        app_.footer(main_examples)->require_subcommand(1)->allow_windows_style_options(false);
#if CLI11_VERSION_MAJOR > 2 || CLI11_VERSION_MINOR >= 6
        app_.get_formatter()->enable_footer_formatting(false);
        app_.get_formatter()->enable_description_formatting(false);
#endif
    }

    std::variant<Arguments, Reply> parse(std::vector<std::string> words) {
        const std::vector<std::string> given_words = words;
        put_command_first(words);
        declare_for(words);
        const std::string usage = is_option(words[0]) ? "--help" : words[0] + " --help";
        // What follows -- is the command's, whatever it looks like.
        if (const auto end = std::ranges::find(words, "--"); words[0] == "run" && end != words.end()) {
            arguments_.targets.assign(end + 1, words.end());
            words.erase(end, words.end());
        }
        if (words[0] != "run") std::ranges::for_each(words, hide_brackets);
        std::ranges::reverse(words);
        try {
            app_.parse(words);
        } catch (const CLI::CallForVersion& version) {
            return Reply{std::string(version.what()) + "\n"};
        } catch (const CLI::Success&) {
            return Reply{app_.help()};
        } catch (const CLI::ParseError& error) {
            if (arguments_.is_command_implied) reject_if_command(given_words);
            throw Error(std::string(error.what()) + ". For help: libdoctor " + usage);
        }
        if (arguments_.settings.policy == "list") return Reply{list_policies()};
        if (arguments_.command == Command::run) finish_command();
        given_.has_fail_on = wants_options_ && app_.get_subcommands()[0]->count("--fail-on") > 0;
        arguments_.has_format = wants_options_ && app_.get_subcommands()[0]->count("--format") > 0;
        return settle(std::move(given_));
    }

    std::vector<CommandUsage> describe() {
        std::vector<CommandUsage> commands;
        for (const CommandText& text : command_texts) {
            CLI::App* app = &add_command(text);
            add_arguments(text.command, *app);
            CommandUsage& command =
                commands.emplace_back(app->get_name(), app->get_prefix_command() ? " -- COMMAND..." : "",
                                      app->get_description(), app->get_footer());
            for (const CLI::Option* option : app->get_options()) {
                if (option->get_positional())
                    command.operands += " " + option->get_name() + (option->get_expected_max() > 1 ? "..." : "");
                else if (!option->get_group().empty())
                    command.options.push_back(
                        {option->get_name(), option->get_snames().empty() ? "" : option->get_snames()[0],
                         option->get_expected_min() == 0 ? "" : option->get_type_name(), option->get_description()});
            }
        }
        return commands;
    }

private:
    /// `libdoctor TARGET` means `libdoctor check TARGET`.
    void put_command_first(std::vector<std::string>& words) {
        if (words.empty()) words.emplace_back("--");
        if (words[0] == "help" && !open_disk()->status("help")) {
            words.erase(words.begin());
            words.emplace_back("--help");
        }
        if (contains(std::array{"-h", "--help", "--version"}, words[0])) return;
        auto first = words.begin();
        while (first != words.end() && is_option(*first) && *first != "--")
            first += takes_value(*first) && first + 1 != words.end() ? 2 : 1;
        if (first != words.end() && std::ranges::count(command_texts, *first, &CommandText::name) > 0) {
            std::rotate(words.begin(), first, first + 1);
            return;
        }
        arguments_.is_command_implied = true;
        for (const CommandText& command : command_texts)
            if (first != words.end() && edit_distance(*first, command.name) <= 1) arguments_.maybe_meant = command.name;
        words.insert(words.begin(), "check");
    }

    /// Declaring all commands and options would be a tenth of a small check.
    void declare_for(const std::vector<std::string>& words) {
        wants_options_ = std::ranges::any_of(words, is_option);
        for (const CommandText& command : command_texts)
            if (is_option(words[0]) || command.name == words[0]) add_command(command);
    }

    CLI::App& add_command(const CommandText& text) {
        CLI::App& app = *app_.add_subcommand(text.name, text.description)->footer(text.examples);
        app.preparse_callback([this, command = text.command, &app](size_t) { add_arguments(command, app); });
        return app;
    }

    void add_arguments(Command command, CLI::App& app) {
        arguments_.command = command;
        arguments_.fail_on = command == Command::run ? std::nullopt : std::optional(Severity::error);
        add_operands(command, app);
        if (wants_options_) {
            add_own_options(command, app);
            if (command != Command::diff) add_surroundings(app);
            if (command != Command::diff && command != Command::run) add_circumstances(app);
            add_output(app);
            if (command == Command::check || command == Command::tree) add_gate(app);
            app.get_option("--format")
                ->type_name(std::ranges::find(command_texts, command, &CommandText::command)->formats);
            for (const std::string_view name : split_words(idle_options(command)))
                app.get_option(std::string(name))->group("");
        }
        for (CLI::Option* option : app.get_options()) option->transform(without_hiding);
    }

    void add_operands(Command command, CLI::App& app) {
        const auto add = [&](const char* name, const char* help) {
            return app.add_option(name, arguments_.targets, help);
        };
        switch (command) {
            case Command::check: add("TARGET", "A library, program, script, directory, archive or package"); break;
            case Command::tree: add("TARGET", "A library, a program or a script")->required(); break;
            case Command::why:
                add_single_target(app);
                app.add_option("NAME", arguments_.name, "A symbol or a library")->required();
                break;
            case Command::explain: add("TEXT", "A message, a log file, - for stdin, or a code or cause"); break;
            case Command::fix: add_single_target(app); break;
            case Command::run: app.prefix_command();
#if CLI11_VERSION_MAJOR > 2 || CLI11_VERSION_MINOR >= 4
                app.usage("libdoctor run [OPTIONS] -- COMMAND...");
#endif
                break;
            case Command::diff:
                add("REPORT", "Saved JSON reports (- reads stdin), or an old and a new library, folder or package")
                    ->required();
                break;
            case Command::env: add("TARGET", "A library or a program"); break;
            case Command::requirements:
                add("TARGET", "A library, a program, a directory or a package")->required();
                break;
            case Command::bundle: add("TARGET", "A program, a library or a directory"); break;
        }
    }

    void add_own_options(Command command, CLI::App& app) {
        if (command == Command::check || command == Command::env) add_pid(app);
        if (command == Command::check) add_check_options(app);
        if (command == Command::fix) add_fix_options(app);
        if (command == Command::bundle) add_bundle_options(app);
        if (command == Command::run)
            app.add_option("--report", arguments_.report_path, "Also write the report there, as JSON or in --format")
                ->type_name("FILE");
    }

    void add_check_options(CLI::App& app) {
        add_each(
            app, "--import", [this](auto& name) { arguments_.settings.imports.push_back(name); },
            "Check what importing this Python, Node.js or R package loads (repeatable)")
            ->type_name("NAME");
        add_each(
            app, "--destdir", [this](auto& folder) { arguments_.settings.destdirs.push_back(folder); },
            "Check this folder as if its contents were installed at / (repeatable)")
            ->type_name("DIR");
        app.add_flag("--bindings", arguments_.settings.bindings, "List where every symbol binds");
    }

    void add_fix_options(CLI::App& app) {
        CLI::Option* output =
            app.add_option("-o,--output", arguments_.fix.output, "Write the fixed copy here")->type_name("FILE");
        app.add_flag("--in-place", arguments_.fix.in_place, "Replace the file, and keep a backup")->excludes(output);
        app.add_flag("--dry-run", arguments_.fix.dry_run, "Print the plan, and write nothing");
        app.add_option("--interpreter", arguments_.fix.interpreter, "Make the program use this loader")
            ->type_name("PATH");
        add_each(
            app, "--add-path", [this](auto& entry) { arguments_.fix.added_paths.push_back(entry); },
            "Add this entry to its rpath (repeatable)")
            ->type_name("DIR");
    }

    void add_bundle_options(CLI::App& app) {
        app.add_option("-o,--output", arguments_.bundle.output, "The folder to create")->type_name("DIR");
        app.add_flag("--standalone", arguments_.bundle.standalone,
                     "Create a complete root file system, including libc");
        add_each(
            app, "--report", [this](auto& path) { arguments_.bundle.run_reports.push_back(path); },
            "Include the programs and libraries in this report of `run` (repeatable)")
            ->type_name("FILE");
        add_each(
            app, "--exclude", [this](auto& pattern) { arguments_.settings.excluded.push_back(pattern); },
            "Do not bundle the libraries that match (repeatable)")
            ->type_name("GLOB");
        app.add_option("--policy", arguments_.settings.policy,
                       "Refuse a bundle that breaks this policy, such as rhel-8")
            ->type_name("NAME");
    }

    void add_single_target(CLI::App& app) {
        const auto add = [this](const std::string& target) { arguments_.targets.push_back(target); };
        app.add_option_function<std::string>("TARGET", add, "A library or a program")->required();
    }

    /// An option that may be repeated, and whose values count in the order given.
    static CLI::Option* add_each(CLI::App& app, const char* name, const std::function<void(const std::string&)>& take,
                                 const char* help) {
        return app.add_option_function<std::string>(name, take, help)->trigger_on_parse();
    }

    void add_pid(CLI::App& app) {
        app.add_option("--pid", arguments_.pid, "Check a running process")
            ->type_name("N")
            ->check(CLI::Range(1, INT_MAX).description(""));
    }

    void add_surroundings(CLI::App& app) {
        Settings& settings = arguments_.settings;
        app.option_defaults()->group("Environment options")->take_last();
        add_each(
            app, "--env", [this](auto& text) { given_.assignments.push_back(text); },
            "Check with this variable set (repeatable)")
            ->type_name("NAME=VALUE");
        add_each(
            app, "--gpu", [&settings](auto& name) { settings.gpus.push_back(name); },
            "Check CUDA code for this GPU, such as sm_90, 9.0 or H100 (repeatable)")
            ->type_name("ARCH");
        app.add_option("--driver", settings.driver, "Check CUDA code for this NVIDIA driver, such as 535.104.05")
            ->type_name("VERSION");
        app.add_flag("--clean-env", given_.clean_environment, "Start from an empty environment");
        add_each(
            app, "--search", [&settings](auto& directory) { settings.search.push_back(directory); },
            "Also look here for missing libraries (repeatable)")
            ->type_name("DIR");
    }

    void add_circumstances(CLI::App& app) {
        Settings& settings = arguments_.settings;
        app.add_option("--root", settings.root, "Check inside another file tree, or a saved image")
            ->type_name("DIR|IMAGE");
        app.add_option("--arch", settings.arch, "Mach-O: the one slice to check")->type_name("NAME");
        app.add_option("--sdk", settings.sdk, "Mach-O: check system libraries against these .tbd stubs")
            ->type_name("DIR");
        app.add_option("--host", settings.host, "The program that will dlopen the target")->type_name("PROGRAM");
        add_each(
            app, "--after", [&settings](auto& library) { settings.after.push_back({library, false}); },
            "A library that the host opens first, with RTLD_LOCAL (repeatable)")
            ->type_name("LIB");
        add_each(
            app, "--after-global", [&settings](auto& library) { settings.after.push_back({library, true}); },
            "A library that the host opens first, with RTLD_GLOBAL (repeatable)")
            ->type_name("LIB");
    }

    void add_gate(CLI::App& app) {
        Settings& settings = arguments_.settings;
        app.option_defaults()->group("CI options");
        app.add_option("--policy", settings.policy,
                       "The oldest system that must run it, such as rhel-8. `--policy list` shows all")
            ->type_name("NAME");
        add_each(
            app, "--max-version", [&settings](auto& tag) { settings.max_versions.push_back(tag); },
            "The newest version allowed, such as GLIBC_2.17 (repeatable)")
            ->type_name("TAG");
        add_each(
            app, "--exclude", [&settings](auto& pattern) { settings.excluded.push_back(pattern); },
            "Skip the files and folders that match (repeatable)")
            ->type_name("GLOB");
        app.add_option("--baseline", arguments_.baseline, "Accept the findings that this file lists")
            ->type_name("FILE");
        app.add_option("--write-baseline", arguments_.new_baseline, "Write the current findings to this baseline file")
            ->type_name("FILE");
        app.add_option("--config", given_.config_path, "Read settings from this file (default: ./libdoctor.toml)")
            ->type_name("FILE");
    }

    void add_output(CLI::App& app) {
        app.option_defaults()->group("Output options");
        add_choice(app, "--format", arguments_.format,
                   {{"text", Format::text},
                    {"json", Format::json},
                    {"jsonl", Format::jsonl},
                    {"sarif", Format::sarif},
                    {"junit", Format::junit},
                    {"github", Format::github},
                    {"html", Format::html},
                    {"dot", Format::dot},
                    {"markdown", Format::markdown}},
                   "The report's format (default: text)");
        app.add_flag_callback("--json", [this] { arguments_.format = Format::json; }, "The same as --format json");
        add_choice(app, "--fail-on", arguments_.fail_on,
                   {{"error", Severity::error}, {"warning", Severity::warning}, {"never", std::nullopt}},
                   arguments_.fail_on ? "The severity that gives exit status 1 (default: error)"
                                      : "The severity that turns the command's status 0 into 1 (default: never)");
        add_choice(app, "--color", given_.color, {{"auto", std::nullopt}, {"always", true}, {"never", false}},
                   "When to use colour (default: auto, which honours NO_COLOR)");
        app.add_option("-j,--jobs", arguments_.settings.jobs, "The number of threads")
            ->type_name("N")
            ->check(CLI::Range(1, 1024).description(""));
        app.add_flag("-v,--verbose", arguments_.text.verbose, "Show notes and complete lists");
        app.add_flag("-q,--quiet", arguments_.text.quiet, "Print only problems");
    }

    template <class Value>
    static void add_choice(CLI::App& app, const std::string& name, Value& value,
                           const std::vector<std::pair<std::string, Value>>& choices, const char* help) {
        std::string words;
        for (const auto& choice : choices) words += (words.empty() ? "" : "|") + choice.first;
        const auto take = [=, &value](const std::string& word) {
            const auto found = std::ranges::find(choices, word, &std::pair<std::string, Value>::first);
            if (found == choices.end()) throw CLI::ValidationError(name + " takes " + words + ", not " + word);
            value = found->second;
        };
        app.add_option_function<std::string>(name, take, help)->type_name(words);
    }

    void finish_command() {
        std::vector<std::string> words = app_.get_subcommands()[0]->remaining();
        if (!words.empty() && is_option(words[0]))
            throw Error(words[0] + " is not an option of run. For help: libdoctor run --help");
        if (!words.empty() && !arguments_.targets.empty()) words.emplace_back("--");
        arguments_.targets.insert(arguments_.targets.begin(), words.begin(), words.end());
        if (arguments_.targets.empty() || arguments_.targets[0].empty())
            throw Error("name the command to run: libdoctor run -- COMMAND...");
    }

    CLI::App app_{main_description, "libdoctor"};
    bool wants_options_ = true;
    Given given_;
    Arguments& arguments_ = given_.arguments;
};

}  // namespace

std::variant<Arguments, Reply> parse_arguments(std::vector<std::string> words) {
    return Parser().parse(std::move(words));
}

std::vector<CommandUsage> describe_commands() { return Parser().describe(); }

}  // namespace libdoctor
