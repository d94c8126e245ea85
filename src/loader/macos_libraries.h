#pragma once

#include <string_view>

namespace libdoctor {

/// One of macOS's own libraries, or a group of them.
struct MacosLibraries {
    std::string_view folder;
    std::string_view names;  ///< Patterns, with spaces between.
    std::string_view since;  ///< The first release that has them. Empty for any in use.
    std::string_view gone;   ///< The first that lacks them. "never" if none had them.
    bool is_trap = false;    ///< The file is still there, and aborts the process that loads it.

    bool is_present() const { return gone.empty(); }
};

/// Null for a path of which nothing is known.
const MacosLibraries* macos_libraries_at(std::string_view path);

}  // namespace libdoctor
