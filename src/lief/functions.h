#pragma once

#include "format/lief_module.h"

// These throw where LIEF gives up.
namespace libdoctor::with_lief {

std::string read_macho(std::string_view slice);
std::string rewrite_elf(std::string_view file, const Edits& edits);
std::string hash_pages(const char* algorithm, std::string_view code, size_t page_size, size_t hash_size);

}  // namespace libdoctor::with_lief
