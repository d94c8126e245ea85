#pragma once

#include <memory>

#include "system/file_tree.h"

namespace libdoctor {

/// This machine's files, as this process may see them.
std::shared_ptr<const FileTree> open_disk();

}  // namespace libdoctor
