#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

namespace libdoctor {

/// Whether a signal or a debugger has stopped it. Nothing if /proc does not tell.
std::optional<bool> is_stopped(pid_t process);

/// The programs of the processes that are younger than this one, and were started with this NAME=VALUE.
std::vector<std::string> programs_started_with(const std::string& assignment);

}  // namespace libdoctor
