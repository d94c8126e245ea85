#pragma once

#include "diagnose/core/context.h"
#include "diagnose/core/outcome.h"

namespace libdoctor {

Diagnosis diagnose_for_android(const Context& context);

}  // namespace libdoctor
