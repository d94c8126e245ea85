#pragma once

#include "sweep/hosts/plugin.h"

namespace libdoctor {

/// Says what to assume about a library that does not load by itself. `loaded` is what the Examiner made of `alone`.
///
/// The process is known if a program loads the library, or if its host is of a known kind and was found. Otherwise it
/// is a guess, and only what no host could supply is held against the library.
Loaded place_library(const PluginSurroundings& surroundings, const Target& alone, Loaded loaded,
                     bool is_from_directory);

}  // namespace libdoctor
