#pragma once

#include "format/binary.h"

// What a file is meant to be, as far as the file and its place show.
namespace libdoctor {

/// Whether it lies where the loader or the linker looks: in a lib, or in one of its multiarch folders.
bool lies_in_library_directory(const std::string& path);

/// Whether its name is one that -l finds.
bool is_named_for_linking(std::string_view path);

/// Whether others are meant to link to it, so that it has to bring all that it needs. Software that was installed
/// also has versioned plugins, but in a build tree a version marks a library.
bool is_meant_for_linking(const std::string& path, const Binary& library, bool was_installed);

/// Whether it calls dlopen, or a common wrapper of that.
bool opens_libraries(const Binary& binary);

/// Whether a name is among the strings that its code works with.
bool mentions(const Binary& binary, std::string_view name);

}  // namespace libdoctor
