#pragma once

#include <stdexcept>
#include <string>
#include <vector>

#include "libdoctor/report.h"
#include "libdoctor/settings.h"

namespace libdoctor {

/// libdoctor could not do its job. A target that is missing or damaged is a finding instead.
class Error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// Judges each target without running it. Calls share no state, so any number may run at once.
Report check(const std::vector<std::string>& targets, const Settings& settings);

}  // namespace libdoctor
