#pragma once

#include <string>
#include <vector>

#include "loader/process.h"

namespace libdoctor {

/// Something that a library uses, and that Android has only from some API level on.
struct LevelNeed {
    unsigned level = 0;
    std::string what;
    const Reference* symbol = nullptr;  ///< Null for a library or a feature of the file.
};

/// The highest level first.
std::vector<LevelNeed> level_needs(const Process& process, ObjectId id);

}  // namespace libdoctor
