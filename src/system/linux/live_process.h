#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "libdoctor/settings.h"
#include "system/result.h"

namespace libdoctor {

/// A file of which a process has code mapped.
struct CodeMapping {
    std::string path;    ///< In the process's root.
    std::string handle;  ///< Opens the very file even if it is deleted, for those who may.
    uint64_t start = 0;
    uint64_t end = 0;
    bool is_deleted = false;
    bool has_private_pages = false;
};

/// What /proc shows. Reading it does not stop the process.
struct LiveProcess {
    std::string directory;  ///< Its own in /proc.
    std::string program;
    std::string working_directory;
    bool has_own_root = false;
    Environment environment;
    std::vector<CodeMapping> mappings;  ///< By address.
    uint64_t loader_base = 0;

    /// Fewer bytes, or none, where they are not mapped or this user may not see them.
    std::string memory(uint64_t address, size_t size) const;
};

Result<LiveProcess> read_live_process(unsigned long pid);

}  // namespace libdoctor
