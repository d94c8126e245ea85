#pragma once

#include <string>

#include "libdoctor/report.h"

namespace libdoctor {

/// The first line of a finding: what is wrong, and with which file. It may be the finding's own message.
std::string headline_of(const TargetReport& target, const Finding& finding);

/// A file of Python's or npm's from the top of its package, and any other long path by its last part.
std::string short_name(const std::string& path);

}  // namespace libdoctor
