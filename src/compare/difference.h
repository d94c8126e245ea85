#pragma once

#include <optional>

#include "report/comparison.h"

namespace libdoctor {

/// Nothing if the target loads alike in both.
std::optional<Difference> find_difference(const TargetReport& usual, const TargetReport& odd);

}  // namespace libdoctor
