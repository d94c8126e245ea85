#pragma once

#include <vector>

#include "libdoctor/report.h"

namespace libdoctor {

/// Whether it is about libraries that get in each other's way.
bool is_conflict(const Finding& finding);

/// Whether it is about the GPU or its driver, and so the same for every file that uses CUDA.
bool stops_all_cuda(Code code, Cause cause);

/// Whether the loader is content, and the trouble comes later.
bool comes_after_loading(const Finding& finding);

/// Whether its symbols are the fault, and not merely what follows from it.
bool is_about_symbols(const Finding& finding);

/// Whether it is about functions that a program can start without.
bool is_unbound_call(const Finding& finding);

/// Errors first, and otherwise in the order given.
void sort_by_severity(std::vector<Finding>& findings);

/// Whether it has a finding that is more than a note.
bool is_loud(const TargetReport& target);

/// "import numpy", or just the name of a script.
std::string title_of(const ImportedFor& import);

/// The `shared_cause` of libraries that one command of the system's package manager installs.
constexpr std::string_view absent_system_packages = "system packages";

/// Makes one error of those that share that cause. Each other library stays as a note.
void merge_absent_libraries(TargetReport& target);

}  // namespace libdoctor
