#pragma once

#include <memory>
#include <string>
#include <vector>

#include "format/architecture.h"
#include "libdoctor/settings.h"
#include "system/file_tree.h"

namespace libdoctor {

/// Everything that decides what a loader does. To ask "what if", change a copy and load again.
struct Launch {
    std::shared_ptr<const FileTree> files;
    bool in_root = false;  ///< The files are another system's, which may have another processor.
    Environment environment;

    /// Empty stands for the smallest possible program: one that has libc and calls dlopen.
    std::string program;
    std::string stand_in_interpreter;  ///< That program's loader.
    Architecture stand_in_architecture;

    std::vector<Open> opens;
};

}  // namespace libdoctor
