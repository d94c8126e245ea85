#pragma once

#include "format/opened_file.h"

namespace libdoctor {

/// Stands for a library of a system whose files cannot be seen, and is assumed to have whatever is asked of it. Without
/// a name, it stands for a program that only opens libraries.
FilePointer assumed_file(std::string name, const Architecture& architecture);

}  // namespace libdoctor
