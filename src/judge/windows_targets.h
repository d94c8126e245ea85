#pragma once

#include "judge/target.h"

namespace libdoctor {

/// Whether a file is to be checked as Windows would load it. Under a Linux or macOS library's name, it is a mistake.
bool is_for_windows(const OpenedFile& file, const std::string& path);

/// Completes a target whose file or host is for Windows: the host that a module belongs to, and how that opens it.
void prepare_for_windows(Target& target, FileStore& store);

}  // namespace libdoctor
