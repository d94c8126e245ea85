#pragma once

#include "cli/arguments.h"
#include "libdoctor/report.h"

// Each command returns the exit status, and throws Error where it cannot do its job.
namespace libdoctor {

constexpr int status_clean = 0;
constexpr int status_findings = 1;
constexpr int status_trouble = 2;

/// Of a longer log on stdin, only so many bytes at the end are read.
constexpr size_t end_of_log = 64U << 20U;

int run_check(const Arguments& arguments);
int run_tree(const Arguments& arguments);
int run_why(const Arguments& arguments);
int run_explain(const Arguments& arguments);
/// For a message or a log that is at hand.
int explain_text(const std::string& text, const Arguments& arguments);
int run_fix(const Arguments& arguments);
int run_command(const Arguments& arguments);
int run_diff(const Arguments& arguments);
int run_env(const Arguments& arguments);
int run_requires(const Arguments& arguments);
int run_bundle(const Arguments& arguments);

/// For a command that prints only text or JSON. Throws Error for another format.
bool wants_json(const Arguments& arguments, std::string_view command);

using TextRenderer = std::string (*)(const Report&, const TextOptions&);

int status_of(const Report& report, const Arguments& arguments);

std::string render(Report& report, const Arguments& arguments, TextRenderer as_text);

/// Prints the report in the chosen format, and returns the exit status that it earns.
int deliver(Report& report, const Arguments& arguments, TextRenderer as_text);

}  // namespace libdoctor
