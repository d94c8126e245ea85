#include "cli/configure.h"

#include "cli/terminal.h"
#include "knowledge/variables.h"
#include "libdoctor/error.h"
#include "support/text.h"
#include "system/disk_tree.h"
#include "system/machine.h"

namespace libdoctor {
namespace {

void require_targets(const Given& given) {
    const Arguments& arguments = given.arguments;
    if (arguments.command == Command::env && arguments.targets.empty() && arguments.pid == 0)
        throw Error("env needs a TARGET or --pid. To check a folder of that name: libdoctor ./env");
    const Settings& settings = arguments.settings;
    const bool has_targets = !arguments.targets.empty() || !settings.imports.empty() || !settings.destdirs.empty();
    // An empty list in a script must not turn `check` into a checkup that passes.
    if (has_targets == (arguments.pid != 0) && (has_targets || !arguments.is_command_implied))
        throw Error("give either a TARGET or --pid. For help: libdoctor --help");
    if (arguments.pid != 0 && (!(settings.root + settings.host).empty() || !settings.after.empty() ||
                               !given.assignments.empty() || given.clean_environment))
        throw Error(
            "--pid uses the process's own environment, root and libraries, so it cannot be combined with options that "
            "set them");
}

void require_destination(const FixOptions& fix) {
    if (fix.output.empty() && !fix.in_place && !fix.dry_run)
        throw Error("fix needs --output FILE, --in-place or --dry-run");
}

void set_variable(Settings& settings, const std::string& name, std::string value) {
    settings.environment[name] = std::move(value);
    std::erase(settings.inherited, name);
}

void take_environment(Given& given, const Environment& own) {
    Settings& settings = given.arguments.settings;
    if (!given.clean_environment) settings.environment = own;
    for (const auto& [name, value] : settings.environment) settings.inherited.push_back(name);
    settings.scratch = value_of(own, "TMPDIR");
    for (const std::string_view variable : rank_variables())
        if (settings.rank.empty()) settings.rank = value_of(own, variable);
}

/// Empty if there is none.
std::string config_path(const Given& given) {
    const Arguments& arguments = given.arguments;
    const bool is_gate =
        (arguments.command == Command::check || arguments.command == Command::tree) && arguments.pid == 0;
    if (is_gate && given.config_path.empty() && open_disk()->is_file("libdoctor.toml")) return "libdoctor.toml";
    return given.config_path;
}

/// The command line wins over the file, and lists add up.
void take_config(Given& given, Config config) {
    Arguments& arguments = given.arguments;
    Settings& settings = arguments.settings;
    for (const auto text : {&Settings::policy, &Settings::root, &Settings::host, &Settings::arch, &Settings::sdk})
        if ((settings.*text).empty()) settings.*text = config.settings.*text;
    for (const auto list : {&Settings::max_versions, &Settings::search, &Settings::provided, &Settings::excluded})
        append(settings.*list, config.settings.*list);
    for (const auto& [name, value] : config.settings.environment) set_variable(settings, name, value);
    if (arguments.baseline.empty() && arguments.new_baseline.empty()) arguments.baseline = config.baseline;
    settings.plugin_hosts = std::move(config.settings.plugin_hosts);
    arguments.ignores = std::move(config.ignores);
    if (config.fail_on.empty() || given.has_fail_on) return;
    arguments.fail_on = config.fail_on == "warning" ? Severity::warning : Severity::error;
    if (config.fail_on == "never") arguments.fail_on.reset();
}

void take_assignments(Given& given) {
    for (const std::string& assignment : given.assignments) {
        const size_t equals = assignment.find('=');
        if (equals == 0 || equals == std::string::npos) throw Error("--env takes NAME=VALUE, not " + assignment);
        set_variable(given.arguments.settings, assignment.substr(0, equals), assignment.substr(equals + 1));
    }
}

void fit_terminal(Given& given, const Environment& own) {
    TextOptions& text = given.arguments.text;
    const Stream stream = given.arguments.command == Command::run ? Stream::error : Stream::output;
    text.color = given.color.value_or(wants_color(own, stream));
    text.width = std::min(text.width, terminal_width(stream).value_or(SIZE_MAX));
}

}  // namespace

Arguments settle(Given given) {
    const Command command = given.arguments.command;
    if (command == Command::check || command == Command::env) require_targets(given);
    if (command == Command::fix) require_destination(given.arguments.fix);

    const Environment own = this_environment();
    take_environment(given, own);
    if (const std::string path = config_path(given); !path.empty()) take_config(given, read_config(path));
    take_assignments(given);
    fit_terminal(given, own);
    return std::move(given.arguments);
}

}  // namespace libdoctor
