#pragma once

#include "diagnose/core/context.h"
#include "diagnose/core/draft.h"

namespace libdoctor {

bool is_in_build_tree(const Context& context, const std::string& path);

/// For a file in a build tree: adds to each fix how to say the same in CMake, Meson, Cargo, Go or node-gyp.
void translate_for_build_tool(const Context& context, Draft& draft);

}  // namespace libdoctor
