#pragma once

#include <vector>

#include "diagnose/examiner.h"

namespace libdoctor {

/// The last of a launch's opens, as a target.
Target last_open_of(Launch launch);

/// A report for each of the opens from `first` on, all of which are known to have succeeded. So the only findings are
/// conflicts, and functions that are still unbound at the end.
std::vector<TargetReport> replay(Examiner& examiner, const Launch& launch, size_t first);

/// Whether a finding is about functions that a program can start without.
bool is_unbound_call(const Finding& finding);

}  // namespace libdoctor
