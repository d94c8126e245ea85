#pragma once

#include <memory>

#include "system/file_tree.h"

namespace libdoctor {

/// Asks another tree each question once. Thousands of targets search the same few directories.
std::shared_ptr<const FileTree> remembering(std::shared_ptr<const FileTree> base);

}  // namespace libdoctor
