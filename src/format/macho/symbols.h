#pragma once

#include <string>
#include <vector>

#include "format/macho/layout.h"

namespace libdoctor {

// Library ordinals that name no library. 0 is the image itself.
constexpr int main_executable = -1;
constexpr int flat_lookup = -2;
constexpr int weak_coalescing = -3;

struct MachoImport {
    std::string_view name;
    int ordinal = 0;
    bool weak = false;
    bool lazy = false;
};

struct MachoExport {
    std::string name;
    bool weak = false;
    int ordinal = 0;    ///< For a re-export: the library to go on in,
    std::string alias;  ///< and the name there, if that is another.
};

struct MachoSymbols {
    std::vector<MachoImport> imports;  ///< Sorted, with one for each name and library.
    std::vector<MachoExport> exports;
};

/// From chained fixups, bind opcodes or the old symbol table, whichever the file has. Throws Malformed.
MachoSymbols read_macho_symbols(const MachoLayout& layout);

}  // namespace libdoctor
