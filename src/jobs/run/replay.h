#pragma once

#include <vector>

#include "judge/examiner.h"

namespace libdoctor {

/// The last of a launch's opens, as a target.
Target last_open_of(Launch launch);

/// A report for each of the opens from `first` on, all of which are known to have succeeded. So the only findings are
/// conflicts, and functions that are still unbound at the end.
std::vector<TargetReport> replay(Loader& loader, Examiner& examiner, const Launch& launch, size_t first);

}  // namespace libdoctor
