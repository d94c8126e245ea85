#pragma once

#include "diagnose/diagnosis.h"

namespace libdoctor {

/// Says what was assumed, and what could not be seen.
void add_remarks(TargetReport& report, const Context& context, const Diagnosis& diagnosis);

}  // namespace libdoctor
