#pragma once

#include <string>
#include <vector>

#include "libdoctor/report.h"

namespace libdoctor {

struct FixOptions {
    std::string output;
    bool in_place = false;
    bool dry_run = false;
    std::vector<std::string> added_paths;  ///< To record in the file whether or not it needs them.
    std::string interpreter;               ///< The loader that the copy should name. Empty leaves that to the findings.
};

/// Edits a copy of the target in memory, judges it, and writes it only if it then loads.
/// The report is that of the copy. Throws Error where the file cannot be written.
TargetReport fix_file(const std::string& word, const Settings& settings, const FixOptions& options);

/// fix_file for a file. For a folder, that for each file in it which fails and which an edit could fix.
Report fix_target(const std::string& word, const Settings& settings, const FixOptions& options);

}  // namespace libdoctor
