#pragma once

#include <span>

#include "libdoctor/report.h"

namespace libdoctor {

/// One finding with all the targets that have it.
struct SharedFinding {
    const Finding* finding;
    std::vector<const TargetReport*> targets;
    std::vector<const Finding*> others;  ///< With the same cause and the same fix.
};

/// A library that many files lack counts as one fault.
std::vector<SharedFinding> fold_findings(std::span<const TargetReport> targets);

/// For people, who want a paragraph for each cause. It also joins the libraries of one directory, those of a file that
/// was moved, one conflict wherever it occurs, and one fault of several files in a package.
std::vector<SharedFinding> group_findings(std::span<const TargetReport> targets, bool with_notes = true);

}  // namespace libdoctor
