#pragma once

#include "libdoctor/report.h"

namespace libdoctor {

/// Makes one report of those for the slices of a fat file. Equal findings are folded, and the others say which
/// slices they are about. The objects are those of the first slice that fails, or else of the first.
TargetReport fold_slices(std::vector<TargetReport> reports);

}  // namespace libdoctor
