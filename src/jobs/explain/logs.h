#pragma once

#include <string_view>

#include "libdoctor/report.h"

namespace libdoctor {

/// Finds the load failures in a log, and diagnoses their files on this system. Where one cannot be reproduced, it
/// reports what the text alone proves. A log without any failure gives no targets.
Report explain_log(std::string_view log, const Settings& settings);

}  // namespace libdoctor
