#pragma once

#include "jobs/install/installation.h"

namespace libdoctor {

/// What an installation does to the software that is in the root already.
struct Upgrade {
    size_t users = 0;                  ///< The files that are linked to a library which comes or goes.
    std::vector<TargetReport> broken;  ///< Those of them that have new errors, with only those.
};

Upgrade judge_upgrade(const Settings& settings, const Sysroot& root, const Installation& installation);

}  // namespace libdoctor
