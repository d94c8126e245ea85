#include "system/error_codes.h"

#include <algorithm>
#include <array>

namespace libdoctor {
namespace {

struct ErrnoRow {
    Errno error;
    std::errc code;
    const char* text;
};

constexpr auto errno_rows = std::to_array<ErrnoRow>({
    {Errno::not_permitted, std::errc::operation_not_permitted, "Operation not permitted"},
    {Errno::no_entry, std::errc::no_such_file_or_directory, "No such file or directory"},
    {Errno::no_process, std::errc::no_such_process, "No such process"},
    {Errno::io_error, std::errc::io_error, "Input/output error"},
    {Errno::no_address, std::errc::no_such_device_or_address, "No such device or address"},
    {Errno::bad_format, std::errc::executable_format_error, "Exec format error"},
    {Errno::bad_descriptor, std::errc::bad_file_descriptor, "Bad file descriptor"},
    {Errno::no_memory, std::errc::not_enough_memory, "Cannot allocate memory"},
    {Errno::access_denied, std::errc::permission_denied, "Permission denied"},
    {Errno::no_device, std::errc::no_such_device, "No such device"},
    {Errno::not_directory, std::errc::not_a_directory, "Not a directory"},
    {Errno::is_directory, std::errc::is_a_directory, "Is a directory"},
    {Errno::invalid, std::errc::invalid_argument, "Invalid argument"},
    {Errno::text_busy, std::errc::text_file_busy, "Text file busy"},
    {Errno::too_large, std::errc::file_too_large, "File too large"},
    {Errno::no_space, std::errc::no_space_on_device, "No space left on device"},
    {Errno::broken_pipe, std::errc::broken_pipe, "Broken pipe"},
    {Errno::name_too_long, std::errc::filename_too_long, "File name too long"},
    {Errno::link_loop, std::errc::too_many_symbolic_link_levels, "Too many levels of symbolic links"},
    {Errno::bad_library, std::errc{}, "Accessing a corrupted shared library"},
    {Errno::too_many_arguments, std::errc::argument_list_too_long, "Argument list too long"},
});

}  // namespace

std::string error_text(Errno error) {
    const auto* row = std::ranges::find(errno_rows, error, &ErrnoRow::error);
    return row == errno_rows.end() ? "Success" : row->text;
}

Errno errno_from(std::error_code error) {
    if (!error) return Errno::none;
    const auto* row = std::ranges::find_if(errno_rows, [&](const ErrnoRow& each) { return error == each.code; });
    return row == errno_rows.end() ? Errno::io_error : row->error;
}

}  // namespace libdoctor
