#pragma once

#include "knowledge/manual.h"
#include "libdoctor/report.h"
#include "report/page.h"

// Reports for people.
namespace libdoctor {

/// The verdict, the file, the cause, then steps to paste. A healthy target gets one line.
std::string render_text(const Report& report, const TextOptions& options);
std::string render_checkup(const Report& report, const TextOptions& options);
std::string render_tree(const Report& report, const TextOptions& options);
std::string render_why(const Report& report, const TextOptions& options);

/// For `why` on a directory: a line for each file that uses the name.
std::string render_users(const Report& report, const TextOptions& options);
std::string render_run(const Report& report, const TextOptions& options);
std::string render_variables(const Report& report, const TextOptions& options);
std::string render_fix(const Report& report, const TextOptions& options);
std::string render_manual(const std::vector<ManualEntry>& entries, const TextOptions& options);
std::string render_manual_index(const std::vector<ManualEntry>& entries, const TextOptions& options);

void write_findings(Page& page, const TargetReport& target);
/// Those of all targets, with a fault that many share shown once.
void write_shared_findings(Page& page, const Report& report);
/// A line for each optional part that lacks a library.
void write_inactive(Page& page, const Report& report);
void write_remarks(Page& page, const TargetReport& target);
void write_summary(Page& page, const Report& report);

bool is_inactive(const TargetReport& target);

/// Demangled, and with its version.
std::string display_name(const SymbolNeed& symbol);

}  // namespace libdoctor
