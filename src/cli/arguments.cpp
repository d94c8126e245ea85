#include "cli/arguments.h"

#include <CLI/CLI.hpp>

#include "cli/configure.h"
#include "cli/examples.h"
#include "cli/usage.h"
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

/// Declares the options, and turns what was given into Arguments.
class Parser {
public:
    Parser() {
        app_.set_version_flag("--version", "libdoctor " LIBDOCTOR_VERSION);
        app_.footer(main_examples)->require_subcommand(1);
#if CLI11_VERSION_MAJOR > 2 || CLI11_VERSION_MINOR >= 6
        app_.get_formatter()->enable_footer_formatting(false);
#endif

        // In the order of Command.
        CLI::App& check =
            add_command(Command::check, "check", "Say whether it will load, and if not, why", check_examples);
        add_operands(check, "TARGET", "A library, a program, a script, a directory, an archive or a Python package");
        add_pid(check);
        add_each(
            check, "--import", [this](auto& name) { arguments_.settings.imports.push_back(name); },
            "What importing this would load, in --host or the active Python (repeatable)")
            ->type_name("NAME");
        add_each(
            check, "--destdir", [this](auto& folder) { arguments_.settings.destdirs.push_back(folder); },
            "Judge this folder as if its contents were installed at / (repeatable)")
            ->type_name("DIR");
        check.add_flag("--bindings", arguments_.settings.bindings, "List where every symbol binds");

        CLI::App& tree =
            add_command(Command::tree, "tree", "Show what loads, from where, by which rule", tree_examples);
        add_operands(tree, "TARGET", "A library, a program or a script")->required();

        CLI::App& why = add_command(Command::why, "why", "Trace one symbol or library", why_examples);
        add_single_target(why);
        why.add_option("NAME", arguments_.name, "A symbol or a library")->required();

        CLI::App& explain = add_command(Command::explain, "explain",
                                        "Diagnose an error message or a log, or look up a code", explain_examples);
        add_operands(explain, "TEXT", "A message, a log file, - for stdin, or a code or cause");

        CLI::App& fix = add_command(Command::fix, "fix", "Write a fixed copy, checked before it is kept", fix_examples);
        add_single_target(fix);
        CLI::Option* output =
            fix.add_option("-o,--output", arguments_.fix.output, "Where the copy goes")->type_name("FILE");
        fix.add_flag("--in-place", arguments_.fix.in_place, "Replace the file, and keep a backup")->excludes(output);
        fix.add_flag("--dry-run", arguments_.fix.dry_run, "Print the plan, and write nothing");
        add_each(
            fix, "--add-path", [this](auto& entry) { arguments_.fix.added_paths.push_back(entry); },
            "Also record this search path (repeatable)")
            ->type_name("DIR");

        CLI::App& run =
            add_command(Command::run, "run", "Run a program, and diagnose each load that fails in it", run_examples);
        run.add_option("--report", arguments_.report_path, "Also write the report there, as JSON or in --format")
            ->type_name("FILE");
        run.prefix_command();
#if CLI11_VERSION_MAJOR > 2 || CLI11_VERSION_MINOR >= 4
        run.usage("libdoctor run [OPTIONS] -- COMMAND...");
#endif

        CLI::App& diff = add_command(Command::diff, "diff",
                                     "Say why it works there and not here, or what a release breaks", diff_examples);
        add_operands(
            diff, "REPORT",
            "A saved JSON report, or - for JSON lines on stdin. Or an old and a new library, folder or package")
            ->required();

        CLI::App& env = add_command(Command::env, "env", "List the variables that its libraries know, and catch typos",
                                    env_examples);
        add_operands(env, "TARGET", "A library or a program");
        add_pid(env);
        add_shipping_commands();
    }

    std::variant<Arguments, Reply> parse(std::vector<std::string> words) {
        if (words.empty()) throw Error("name a library or program to check. For examples: libdoctor --help");
        put_command_first(words);
        const std::string usage = words[0].starts_with('-') ? "--help" : words[0] + " --help";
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
            throw Error(std::string(error.what()) + ". For the usage: libdoctor " + usage);
        }
        if (arguments_.command == Command::run) finish_command();
        given_.has_fail_on = app_.get_subcommands()[0]->count("--fail-on") > 0;
        return settle(std::move(given_));
    }

    std::vector<CommandUsage> describe() {
        std::vector<CommandUsage> commands;
        for (CLI::App* app : app_.get_subcommands({})) {
            add_shared_options(static_cast<Command>(commands.size()), *app);
            CommandUsage& command =
                commands.emplace_back(app->get_name(), app->get_prefix_command() ? " -- COMMAND..." : "",
                                      app->get_description(), app->get_footer());
            for (const CLI::Option* option : app->get_options()) {
                if (option->get_positional())
                    command.operands += " " + option->get_name() + (option->get_expected_max() > 1 ? "..." : "");
                else
                    command.options.push_back(
                        {option->get_name(), option->get_snames().empty() ? "" : option->get_snames()[0],
                         option->get_expected_min() == 0 ? "" : option->get_type_name(), option->get_description()});
            }
        }
        return commands;
    }

private:
    void add_shipping_commands() {
        CLI::App& requirements =
            add_command(Command::requirements, "requires", "Say what a machine must have to run it", requires_examples);
        add_operands(requirements, "TARGET", "A library, a program, a directory or a package")->required();

        CLI::App& bundle = add_command(Command::bundle, "bundle",
                                       "Copy it with its libraries into a folder that can move", bundle_examples);
        add_operands(bundle, "TARGET", "A program, a library or a directory");
        bundle.add_option("-o,--output", arguments_.bundle.output, "The folder to make")->type_name("DIR");
        bundle.add_flag("--standalone", arguments_.bundle.standalone, "Make a whole root, libc included");
        add_each(
            bundle, "--report", [this](auto& path) { arguments_.bundle.run_reports.push_back(path); },
            "Add what this report of `run` saw being opened (repeatable)")
            ->type_name("FILE");
    }

    /// Before these two were commands, their words named targets, and they still do wherever that worked.
    static bool is_target_of_old(const std::vector<std::string>& words) {
        if (words[0] != "requires" && words[0] != "bundle") return false;
        if (words.size() == 1) return true;
        if (!open_disk()->link_status(words[0])) return false;
        std::vector<std::string> as_check(words.rbegin(), words.rend());
        as_check.emplace_back("check");
        try {
            Parser().app_.parse(as_check);
        } catch (const CLI::ParseError&) {
            return false;
        }
        return true;
    }

    /// `libdoctor TARGET` means `libdoctor check TARGET`.
    void put_command_first(std::vector<std::string>& words) {
        if (words[0] == "help" && !open_disk()->status("help")) {
            words.erase(words.begin());
            words.emplace_back("--help");
        }
        if (contains(std::array{"-h", "--help", "--version"}, words[0])) return;
        const auto is_named = [&](const CLI::App* command) { return command->get_name() == words[0]; };
        if (!app_.get_subcommands(is_named).empty() && !is_target_of_old(words)) return;
        const auto first = std::ranges::find_if(words, [](const std::string& word) { return !word.starts_with('-'); });
        for (const CLI::App* command : app_.get_subcommands({}))
            if (first != words.end() && edit_distance(*first, command->get_name()) <= 1)
                arguments_.maybe_meant = command->get_name();
        words.insert(words.begin(), "check");
    }

    CLI::App& add_command(Command command, const char* name, const char* description, const char* examples) {
        CLI::App& app = *app_.add_subcommand(name, description)->footer(examples);
        // Only the command in use pays for declaring its options.
        app.preparse_callback([this, command, &app](size_t) { add_shared_options(command, app); });
        return app;
    }

    void add_shared_options(Command command, CLI::App& app) {
        arguments_.command = command;
        arguments_.fail_on = command == Command::run ? std::nullopt : std::optional(Severity::error);
        if (command != Command::diff) add_surroundings(app);
        if (command != Command::diff && command != Command::run) add_circumstances(app);
        add_output(app);
        if (command == Command::check || command == Command::tree) add_gate(app);
        for (CLI::Option* option : app.get_options()) option->transform(without_hiding);
    }

    CLI::Option* add_operands(CLI::App& app, const char* name, const char* help) {
        return app.add_option(name, arguments_.targets, help);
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
        app.add_option("--pid", arguments_.pid, "A running process, as it is mapped now")
            ->type_name("N")
            ->check(CLI::Range(1, INT_MAX).description(""));
    }

    void add_surroundings(CLI::App& app) {
        Settings& settings = arguments_.settings;
        app.option_defaults()->group("Circumstances")->take_last();
        add_each(
            app, "--env", [this](auto& text) { given_.assignments.push_back(text); },
            "Judge with this variable set (repeatable)")
            ->type_name("NAME=VALUE");
        add_each(
            app, "--gpu", [&settings](auto& name) { settings.gpus.push_back(name); },
            "Judge CUDA code for this GPU, such as sm_90, 9.0 or H100 (repeatable)")
            ->type_name("ARCH");
        app.add_option("--driver", settings.driver, "Judge CUDA code for this NVIDIA driver, such as 535.104.05")
            ->type_name("VERSION");
        app.add_flag("--clean-env", given_.clean_environment, "Start from an empty environment");
        add_each(
            app, "--search", [&settings](auto& directory) { settings.search.push_back(directory); },
            "One more place to look for a fix (repeatable)")
            ->type_name("DIR");
    }

    void add_circumstances(CLI::App& app) {
        Settings& settings = arguments_.settings;
        app.add_option("--root", settings.root, "Judge inside another file tree, or a saved image")
            ->type_name("DIR|IMAGE");
        app.add_option("--arch", settings.arch, "Mach-O: the one slice to judge")->type_name("NAME");
        app.add_option("--sdk", settings.sdk, "Mach-O: check system libraries against these .tbd stubs")
            ->type_name("DIR");
        app.add_option("--host", settings.host, "The program that will dlopen the target")->type_name("PROGRAM");
        add_each(
            app, "--after", [&settings](auto& library) { settings.after.push_back({library, false}); },
            "The host has opened this already, with RTLD_LOCAL (repeatable)")
            ->type_name("LIB");
        add_each(
            app, "--after-global", [&settings](auto& library) { settings.after.push_back({library, true}); },
            "The same, with RTLD_GLOBAL")
            ->type_name("LIB");
    }

    void add_gate(CLI::App& app) {
        Settings& settings = arguments_.settings;
        app.option_defaults()->group("Gate");
        app.add_option("--policy", settings.policy, "Such as rhel-8, ubuntu-22.04, manylinux_2_28 or macosx_11_0")
            ->type_name("NAME");
        add_each(
            app, "--max-version", [&settings](auto& tag) { settings.max_versions.push_back(tag); },
            "Such as GLIBC_2.17 or macOS_11.0 (repeatable)")
            ->type_name("TAG");
        add_each(
            app, "--exclude", [&settings](auto& pattern) { settings.excluded.push_back(pattern); },
            "Pass over the files and folders that match (repeatable)")
            ->type_name("GLOB");
        app.add_option("--baseline", arguments_.baseline, "Leave out the findings that this file lists")
            ->type_name("FILE");
        app.add_option("--write-baseline", arguments_.new_baseline, "Accept what is found, and list it in this file")
            ->type_name("FILE");
        app.add_option("--config", given_.config_path, "The default is ./libdoctor.toml, if there is one")
            ->type_name("FILE");
    }

    void add_output(CLI::App& app) {
        app.option_defaults()->group("Output");
        add_choice(app, "--format", arguments_.format,
                   {{"text", Format::text},
                    {"json", Format::json},
                    {"jsonl", Format::jsonl},
                    {"sarif", Format::sarif},
                    {"junit", Format::junit},
                    {"github", Format::github},
                    {"html", Format::html},
                    {"dot", Format::dot}},
                   "The default is text");
        app.add_flag_callback("--json", [this] { arguments_.format = Format::json; }, "The same as --format json");
        add_choice(app, "--fail-on", arguments_.fail_on,
                   {{"error", Severity::error}, {"warning", Severity::warning}, {"never", std::nullopt}},
                   arguments_.fail_on ? "What gives exit status 1. The default is error"
                                      : "What turns the command's status 0 into 1. The default is never");
        add_choice(app, "--color", given_.color, {{"auto", std::nullopt}, {"always", true}, {"never", false}},
                   "The default is auto, which honours NO_COLOR");
        app.add_option("-j,--jobs", arguments_.settings.jobs, "How many threads judge a directory or a large file")
            ->type_name("N")
            ->check(CLI::Range(1, 1024).description(""));
        app.add_flag("-v,--verbose", arguments_.text.verbose, "Show notes, and cut no list short");
        app.add_flag("-q,--quiet", arguments_.text.quiet, "Say nothing of what is healthy");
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
        if (!words.empty() && words[0].starts_with('-'))
            throw Error(words[0] + " is no option of run. For the usage: libdoctor run --help");
        if (!words.empty() && !arguments_.targets.empty()) words.emplace_back("--");
        arguments_.targets.insert(arguments_.targets.begin(), words.begin(), words.end());
        if (arguments_.targets.empty() || arguments_.targets[0].empty())
            throw Error("name the command to run: libdoctor run -- COMMAND...");
    }

    CLI::App app_{"Says why a shared library or program will not load, and how to fix it.", "libdoctor"};
    Given given_;
    Arguments& arguments_ = given_.arguments;
};

}  // namespace

std::variant<Arguments, Reply> parse_arguments(std::vector<std::string> words) {
    return Parser().parse(std::move(words));
}

std::vector<CommandUsage> describe_commands() { return Parser().describe(); }

}  // namespace libdoctor
