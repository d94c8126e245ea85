#pragma once

#include "judge/session.h"
#include "libdoctor/check.h"

namespace libdoctor {

/// Checks where the user stands: the loader's variables, the active Python, ./node_modules and the GPU. It returns a
/// line on each.
std::vector<Fact> checkup(Session& session, const Listener& listener);

/// The system, the GPU and the loader's variables, for a bug report.
std::vector<Fact> describe_system(const Settings& settings);

// The parts of a checkup.
std::string check_loader_variables(Session& session, const Listener& listener);
std::string check_gpu(Session& session, const std::vector<std::string>& sites, const Listener& listener);
std::string describe_gpus(const FileTree& files);

}  // namespace libdoctor
