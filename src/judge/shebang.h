#pragma once

#include <optional>

#include "libdoctor/report.h"
#include "loader/loader.h"

namespace libdoctor {

/// Where following #! lines ends: at a file that is no script, or at a failure.
struct ScriptEnd {
    std::string program;
    std::optional<Finding> failure;
};

ScriptEnd follow_script(Loader& loader, const Launch& launch, const std::string& script);

}  // namespace libdoctor
