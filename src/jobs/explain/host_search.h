#pragma once

#include "jobs/explain/reproducer.h"

namespace libdoctor {

/// The loader, unless the program is a host that looks for native files itself.
Searcher searcher_in(std::string_view program);

/// For a library that a host or the linker did not find in its own folders.
TargetReport explain_host_search(const LoggedFailure& failure, Reproducer& reproducer);

}  // namespace libdoctor
