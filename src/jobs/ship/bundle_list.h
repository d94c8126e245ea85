#pragma once

#include <string>

#include "system/staged_directory.h"

// A bundle lists its own files, and only a folder that still matches its list is ever replaced.
namespace libdoctor {

void add_bundle_list(const StagedDirectory& stage);

/// Throws Error unless the path is free, an empty folder or such a bundle. A `workspace` in it does not count.
void require_replaceable(const std::string& directory, const std::string& workspace = {});

}  // namespace libdoctor
