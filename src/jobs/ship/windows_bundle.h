#pragma once

#include "jobs/ship/bundle.h"
#include "judge/session.h"

namespace libdoctor {

/// Copies Windows programs, and the DLLs that they load, into one folder. No file needs an edit there. Throws Error.
std::pair<Report, Bundle> bundle_for_windows(const std::vector<std::string>& words, Session& session,
                                             const BundleOptions& options, const std::string& policy);

}  // namespace libdoctor
