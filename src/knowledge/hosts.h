#pragma once

#include <span>
#include <string_view>

namespace libdoctor {

/// A program that opens plugins and supplies some of their symbols. Patterns and lists are separated by spaces.
struct HostKind {
    std::string_view name;
    std::string_view entry_points;  ///< What its plugins export.
    std::string_view api;           ///< What it exports to them.
    std::string_view common_api;    ///< The part of that which other software has too, and so is no sign of this host.
    std::string_view programs;   ///< Its file, from a prefix above the plugin. The last components are sought on PATH.
    std::string_view versioned;  ///< What comes before its version in paths: "python" as in lib/python3.12/.
    std::string_view libraries;  ///< Names that it has loaded by the time it opens a plugin.
    std::string_view global_libraries;  ///< Everyday ones that it always links to, and so lends to its plugins.
    std::string_view first_global;  ///< What it opens first with RTLD_GLOBAL, from its own directory, if that exists.
    std::string_view first_local;   ///< The same, with RTLD_LOCAL.
    std::string_view library_path;  ///< What its launcher adds to LD_LIBRARY_PATH, likewise.
    std::string_view home_variable;
    bool has_irregular_api = false;       ///< `api` covers only part of it.
    bool has_common_entry_point = false;  ///< Others export such names too, so a plugin must also use `api`.

    // How it calls dlopen. The defaults are RTLD_NOW and RTLD_LOCAL.
    bool opens_lazily = false;
    bool opens_globally = false;
    bool opens_deeply = false;
    std::string_view asks_for_global;  ///< The word by which a module's script can have it opened with RTLD_GLOBAL.
};

std::span<const HostKind> host_kinds();
const HostKind& python_host();

/// The functions through which programs open plugins, separated by spaces.
std::string_view dlopen_and_wrappers();

/// Libraries that are incomplete by design, and that the program puts together. They are excused only where a directory
/// is checked.
struct SplitFamily {
    std::string_view libraries;
    std::string_view sibling;  ///< Where the names tell nothing: a file that lies beside them.
    HostKind kind;
};

std::span<const SplitFamily> split_families();

}  // namespace libdoctor
