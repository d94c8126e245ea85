#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "jobs/fix/fix.h"
#include "jobs/gate/config.h"
#include "jobs/ship/bundle.h"
#include "libdoctor/codes.h"
#include "libdoctor/settings.h"
#include "report/page.h"

namespace libdoctor {

enum class Command : uint8_t { check, tree, why, explain, fix, run, diff, env, requirements, bundle };
enum class Format : uint8_t { text, json, jsonl, sarif, junit, github, html, dot, markdown };

struct Arguments {
    Command command = Command::check;
    bool is_command_implied = false;   ///< So the words may be a message, or a command to run.
    std::string maybe_meant;           ///< Where no command was named: one that the first target looks like.
    std::vector<std::string> targets;  ///< For `run`, the command.
    unsigned long pid = 0;
    std::string report_path;
    std::string name;  ///< What `why` is asked about.
    Settings settings;
    FixOptions fix;
    BundleOptions bundle;
    std::string baseline;
    std::string new_baseline;
    std::vector<IgnoreRule> ignores;
    Format format = Format::text;
    bool has_format = false;  ///< --format was given.
    TextOptions text;
    std::optional<Severity> fail_on = Severity::error;  ///< Nothing means never.
};

/// Text that answers the command line by itself: the help or the version.
struct Reply {
    std::string text;
};

/// Throws Error on bad usage.
std::variant<Arguments, Reply> parse_arguments(std::vector<std::string> words);

}  // namespace libdoctor
