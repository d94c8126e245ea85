#pragma once

#include "judge/session.h"
#include "libdoctor/check.h"

namespace libdoctor {

/// Judges every file of a saved image as a container of it would load it, the entry point first.
void sweep_image(const std::string& word, const Session& outer, const Listener& listener);

}  // namespace libdoctor
