#pragma once

#include <string>
#include <vector>

#include "format/elf/elf_file.h"
#include "system/linux/live_process.h"

namespace libdoctor {

/// An object in the lists that a running loader keeps for debuggers.
struct LinkedObject {
    std::string name;      ///< The path by which it was found. Empty for the program.
    uint64_t address = 0;  ///< Somewhere in its mapping.
    bool is_global = false;
};

/// In the order of loading. Empty where the process's memory cannot be read, or it is not of 64 bits.
std::vector<LinkedObject> read_link_map(const LiveProcess& process, const ElfFile& loader);

}  // namespace libdoctor
