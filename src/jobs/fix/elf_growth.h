#pragma once

#include <map>

#include "jobs/fix/elf_image.h"

namespace libdoctor {

struct Growth {
    uint64_t strings_address = 0;
    std::string added_strings;
    uint64_t dynamic_size = 0;  ///< 0 if the dynamic section can stay where it is.
    std::string interpreter;    ///< A path that is too long for the place of the old one, with its NUL.
};

/// How many bytes grow_tables can append at most, beyond what was asked for.
uint64_t most_bytes_moved(const ElfLayout& layout);

/// Moves the tables that have to grow into a new segment at the end. Returns the new address of each table that has
/// moved, by its old one. The caller must put those into the dynamic section. Throws RewriteError or Malformed.
std::map<uint64_t, uint64_t> grow_tables(ElfImage& image, const Growth& growth);

}  // namespace libdoctor
