#pragma once

#include "helpers/shim/frame.h"

namespace libdoctor {

/// Notes where the process was when a fatal signal came, and then lets it die of that signal. A program's own handler
/// replaces this one, and is told that there was none.
void watch_for_crashes();

/// So that a crash can tell whether this dlopen has returned.
void remember_open(const Frame& frame);

}  // namespace libdoctor
