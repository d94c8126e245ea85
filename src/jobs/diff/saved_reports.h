#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "libdoctor/report.h"

namespace libdoctor {

/// What one run of libdoctor saw, as far as comparing and bundling need it.
struct SavedReport {
    std::string label;
    std::vector<TargetReport> targets;
    std::vector<std::string> programs;  ///< Those that a run started.
};

/// Reads JSON reports and JSON lines, also behind the rank labels of `srun --label` and `mpirun --tag-output`.
/// `source` is the file's name, or empty for stdin. Throws Error.
std::vector<SavedReport> read_saved_reports(std::string_view text, const std::string& source);

/// The same, from a file, or from stdin for "-".
std::vector<SavedReport> load_saved_reports(const std::string& path);

}  // namespace libdoctor
