#pragma once

#include "judge/target.h"
#include "loader/loader.h"

namespace libdoctor {

/// Makes a script's target the first program that the script cannot start, or else the last that it starts. Whatever
/// cannot be followed goes into `target.unseen`.
void follow_wrapper(Loader& loader, Target& target);

}  // namespace libdoctor
