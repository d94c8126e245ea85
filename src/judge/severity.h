#pragma once

#include <string_view>

#include "diagnose/core/context.h"

namespace libdoctor {

/// A rule states how grave its finding is for whoever built the files. This is the one place that lowers a warning for
/// anyone else. Returns why it is only a note, or nothing if it stands.
std::string_view reason_for_note(const Finding& finding, const Context& context, bool is_in_tree);

}  // namespace libdoctor
