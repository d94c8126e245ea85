#pragma once

#include <span>
#include <string_view>

namespace libdoctor {

/// A program that opens plugins and supplies some of their symbols. Patterns and lists are separated by spaces.
struct HostKind {
    std::string_view name;
    std::string_view entry_points;  ///< What its plugins export.
    std::string_view api;           ///< What it exports to them.
    std::string_view programs;   ///< Its file, from a prefix above the plugin. The last components are sought on PATH.
    std::string_view versioned;  ///< What comes before its version in paths: "python" as in lib/python3.12/.
    std::string_view libraries;  ///< Names that it has loaded by the time it opens a plugin.
    std::string_view opens_first;   ///< What it opens with RTLD_GLOBAL, from its own directory, if that exists.
    std::string_view library_path;  ///< What its launcher adds to LD_LIBRARY_PATH, likewise.
    std::string_view home_variable;
    bool has_irregular_api = false;  ///< `api` covers only part of it.
};

std::span<const HostKind> host_kinds();

/// Libraries that are incomplete by design, and that the program puts together. They are excused only where a directory
/// is checked.
struct SplitFamily {
    std::string_view libraries;
    std::string_view sibling;  ///< Where the names tell nothing: a file that lies beside them.
    HostKind kind;
};

std::span<const SplitFamily> split_families();

}  // namespace libdoctor
