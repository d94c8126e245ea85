#pragma once

#include <string>
#include <string_view>

#include "format/edits.h"
#include "system/module.h"

namespace libdoctor {

/// All that is done with LIEF. It lives in a module that is opened on first use, as merely starting a program that is
/// linked to LIEF takes longer than most checks. LIEF trusts its input, so call it through Isolated.
struct LiefModule {
    /// Records of five NUL-ended fields: kind (E for an export, I for an import, L for a lazy one), name, library
    /// ordinal, weak (0 or 1), and the name that a re-export has in its library.
    std::string (*read_macho)(std::string_view slice);
    std::string (*rewrite_elf)(std::string_view file, const Edits& edits);
    /// The hashes of the pages, one after another, each cut to `hash_size`. This is OpenSSL's work, which is as slow to
    /// start.
    std::string (*hash_pages)(const char* algorithm, std::string_view code, size_t page_size, size_t hash_size);
};

/// Throws Error if the module is not installed.
inline const LiefModule& lief_module() {
    return *static_cast<const LiefModule*>(open_module("lief", "reading Mach-O or rewriting a file"));
}

}  // namespace libdoctor
