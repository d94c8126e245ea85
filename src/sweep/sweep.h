#pragma once

#include "judge/session.h"
#include "libdoctor/check.h"
#include "sweep/inventory.h"

namespace libdoctor {

/// Judges many files together, and hands over their reports in order. A library that cannot be opened by itself may be
/// excused by a program among them.
void sweep(Session& session, Inventory inventory, const Listener& listener, const std::string& question = {});

/// Whether a check of the package that installed a file lists it as inactive.
bool is_inactive_part(Session& session, const std::string& path);

}  // namespace libdoctor
