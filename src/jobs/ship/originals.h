#pragma once

#include <string>
#include <vector>

#include "jobs/ship/bundle.h"
#include "judge/session.h"

namespace libdoctor {

/// What goes into a bundle, as it loads where it is now.
struct Originals {
    Report report;                      ///< A library that is opened by name has a `call`.
    std::vector<std::string> children;  ///< The programs among the targets that only a run has shown.
    std::vector<std::string> scripts;   ///< Those that a run started.
};

/// The targets, what a run saw them start and open, and what they are known to open by name. Throws Error.
Originals find_originals(const std::vector<std::string>& words, Session& session, const BundleOptions& options);

}  // namespace libdoctor
