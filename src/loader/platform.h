#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "format/architecture.h"

namespace libdoctor {

enum class PlatformId : uint8_t { linux, macos, windows, android };

/// What differs between the systems whose loaders are modelled. A rule takes its variables, tokens and words from
/// here. A part is empty where the platform has no such thing.
struct Platform {
    PlatformId id;
    std::string_view name;
    BinaryFormat format;

    std::string_view list_separator = ":";
    std::string_view library_suffix;
    uint64_t page_size = 4096;  ///< The largest that its kernels commonly use.
    bool ignores_case = false;  ///< In the names of files.

    std::string_view library_path_variable;
    std::string_view framework_path_variable;
    std::string_view preload_variable;
    std::string_view preload_separators;

    std::string_view origin_token;        ///< Stands for the directory of the file that holds it.
    std::string_view other_origin_token;  ///< Near enough the same, for looking around.
    std::string_view program_token;       ///< Stands for the program's directory.
    std::string_view search_prefix;       ///< Starts a needed name that is to be searched for.
    std::string_view symbol_prefix;       ///< What the compiler puts before a name.
    std::string_view system_paths;        ///< Patterns for where libraries are built in, and have no file.

    bool has_libraries_in_files = true;    ///< A root shows its own libraries. macOS keeps them in a cache.
    bool has_two_level_namespace = false;  ///< A symbol is sought only in the library where the linker found it.
    bool inherits_search_paths = false;    ///< A library always has the search path of what loads it.
    bool resolves_origin = false;          ///< A library's origin is that of the file, and not of a link to it.
    bool distrusts_origin = false;         ///< A privileged program may not use its origin.
    bool has_slices = false;               ///< One file may be for several processors.
    bool has_install_names = false;        ///< Libraries are linked to by path, and install_name_tool edits that.

    std::string_view a_binary;           ///< Completes "is text, not ...".
    std::string_view after_refusal;      ///< Completes "It was found through X, and ...".
    std::string_view is_privileged;      ///< Completes "The program ...".
    std::string_view relink_advice;      ///< Goes before the flags that name a library.
    std::string_view bind_now_variable;  ///< Makes a program bind its calls when it starts.
    std::string_view no_undefined_flag;  ///< Makes the linker report the symbols that a library lacks.

    /// An entry of a search path, with the origin in place of its token.
    std::string with_origin(std::string_view entry, std::string_view origin) const;
    bool is_system_path(std::string_view path) const;

    /// The entries of a search path, with the empty ones.
    std::vector<std::string_view> entries_of(std::string_view list) const;
    std::string list_of(const std::vector<std::string_view>& entries) const;
};

const Platform& platform_of(PlatformId id);

/// The system that most files of a format are for.
const Platform& usual_platform_of(BinaryFormat format);

/// The part of an install name that is sought in the directories of DYLD_* variables: a framework's
/// "X.framework/Versions/A/X", or else the last component.
std::string_view searched_tail(std::string_view name);

}  // namespace libdoctor
