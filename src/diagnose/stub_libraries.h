#pragma once

#include "format/elf_file.h"

namespace libdoctor {

/// Whether the file bears a driver library's soname, and has next to no code.
bool is_driver_stub(const ElfFile& file);

}  // namespace libdoctor
