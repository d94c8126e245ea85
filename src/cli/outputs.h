#pragma once

#include <string>
#include <vector>

#include "cli/arguments.h"

namespace libdoctor {

// An output option replaces only a file of the kind that it writes, and never an input: a forgotten FILE would
// otherwise destroy the next argument. These throw Error.

void require_room_for_baseline(const Arguments& arguments);
void require_room_for_report(const Arguments& arguments);

}  // namespace libdoctor
