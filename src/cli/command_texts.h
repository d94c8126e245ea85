#pragma once

#include <array>

#include "cli/arguments.h"
#include "cli/examples.h"

namespace libdoctor {

struct CommandText {
    Command command;
    const char* name;
    const char* description;
    const char* examples;
    const char* formats = "text|json";  ///< Those that its help lists.
};

constexpr const char* all_formats = "text|json|jsonl|sarif|junit|github|html|dot|markdown";

constexpr auto command_texts = std::to_array<CommandText>({
    {Command::check, "check", "Say whether a file or package will load, and if not, why", check_examples, all_formats},
    {Command::run, "run", "Run a command, and diagnose the loading problems in it", run_examples,
     "text|json|sarif|junit|github|html|markdown"},
    {Command::explain, "explain", "Diagnose an error message or a log, or look up a finding's code", explain_examples,
     "text|json|markdown"},
    {Command::tree, "tree", "Show which libraries load, and how each was found", tree_examples, "text|json|dot|html"},
    {Command::why, "why", "Show why a library is loaded, or where a symbol comes from", why_examples},
    {Command::fix, "fix", "Edit a file so that it loads, without rebuilding it", fix_examples},
    {Command::diff, "diff", "Compare the reports of two machines, or two releases of a library", diff_examples},
    {Command::env, "env", "List the NCCL and OpenMP variables that apply, and catch typos in them", env_examples},
    {Command::requirements, "requires", "List what a machine needs in order to run it", requires_examples},
    {Command::bundle, "bundle", "Copy a program and its libraries into a portable folder", bundle_examples},
});

/// The options that several commands share and that make no difference to this one.
inline std::string_view idle_options(Command command) {
    if (command == Command::why) return "--gpu --driver --search --fail-on";
    if (command == Command::env) return "--gpu --driver --search --arch --sdk --jobs";
    if (command == Command::fix) return "--gpu --driver --fail-on --quiet";
    if (command == Command::diff) return "--fail-on --quiet";
    if (command == Command::requirements || command == Command::bundle) return "--gpu --driver --fail-on --quiet";
    return "";
}

}  // namespace libdoctor
