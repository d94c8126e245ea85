#pragma once

#include "format/file_store.h"
#include "libdoctor/report.h"

namespace libdoctor {

/// Lists the environment variables that the report's objects know, and warns of set ones that look like slips.
void add_variables(TargetReport& report, const FileTree& files, FileStore& store, const Environment& environment);

}  // namespace libdoctor
