#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "format/macho_layout.h"
#include "support/lazy.h"
#include "system/isolated.h"

namespace libdoctor {

// Library ordinals that name no library. 0 is the image itself.
constexpr int main_executable = -1;
constexpr int flat_lookup = -2;
constexpr int weak_coalescing = -3;

struct MachoImport {
    std::string name;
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
    std::vector<MachoImport> imports;
    std::vector<MachoExport> exports;
};

/// Reads bind opcodes or chained fixups, and export tries, with LIEF in a child process.
class MachoSymbolReader {
public:
    /// Throws Malformed.
    MachoSymbols read(const MachoLayout& layout) const;

private:
    Lazy<std::unique_ptr<Isolated>> lief_;
};

}  // namespace libdoctor
