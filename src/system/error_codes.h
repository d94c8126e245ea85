#pragma once

#include <cstdint>
#include <string>
#include <system_error>

namespace libdoctor {

/// Why a file could not be used. The modelled loaders act on these, whichever system libdoctor runs on.
enum class Errno : uint8_t {
    none,
    not_permitted,
    no_entry,
    no_process,
    io_error,
    no_address,
    bad_format,
    bad_descriptor,
    no_memory,
    access_denied,
    no_device,
    not_directory,
    is_directory,
    invalid,
    text_busy,
    too_large,
    no_space,
    broken_pipe,
    name_too_long,
    link_loop,
    bad_library,
    too_many_arguments,
};

/// In glibc's words.
std::string error_text(Errno error);

/// For an error of this machine. One that no loader tells apart from others is an I/O error.
Errno errno_from(std::error_code error);
inline Errno errno_from(int number) { return errno_from(std::error_code(number, std::generic_category())); }

}  // namespace libdoctor
