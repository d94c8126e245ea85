#pragma once

#include "judge/target.h"

namespace libdoctor {

/// Whether an ELF library is to be checked by Android's rules: it says so, it is in an app, or the policy is Android's.
bool is_for_android(const OpenedFile& file, const std::string& path, const FileTree& files, const Settings& settings);

/// Completes such a target from its package's manifest, and from the policy.
void prepare_for_android(Target& target, const OpenedFile& file, const Settings& settings);

}  // namespace libdoctor
