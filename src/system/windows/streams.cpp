#include "system/streams.h"

#include "system/windows/win32.h"

namespace libdoctor {
namespace {

HANDLE standard_handle(Stream stream) { return ::GetStdHandle(STD_INPUT_HANDLE - static_cast<DWORD>(stream)); }

}  // namespace

// Without this, looking at an empty drive would open a dialog.
void prepare_process() { ::SetErrorMode(SEM_FAILCRITICALERRORS); }

void survive_failed_writes() {}

Errno write_to(Stream stream, std::string_view bytes) {
    HANDLE handle = standard_handle(stream);
    if (DWORD mode = 0; ::GetConsoleMode(handle, &mode) == 0)
        return write_all(handle, bytes) ? Errno::none : last_failure().error;
    // A console takes UTF-16, whatever its code page is.
    const std::wstring text = to_utf16(bytes);
    DWORD written = 0;
    return text.empty() || ::WriteConsoleW(handle, text.data(), static_cast<DWORD>(text.size()), &written, nullptr) != 0
               ? Errno::none
               : last_failure().error;
}

Errno write_in_turn(Stream stream, std::string_view bytes) { return write_to(stream, bytes); }

// A console that cannot show colour codes counts as none.
bool is_terminal(Stream stream) {
    DWORD mode = 0;
    return ::GetConsoleMode(standard_handle(stream), &mode) != 0 &&
           (stream == Stream::input ||
            ::SetConsoleMode(standard_handle(stream), mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING) != 0);
}

bool has_piped_input() {
    const DWORD type = ::GetFileType(standard_handle(Stream::input));
    return type == FILE_TYPE_PIPE || type == FILE_TYPE_DISK;
}

std::optional<size_t> terminal_columns(Stream stream) {
    CONSOLE_SCREEN_BUFFER_INFO screen{};
    if (::GetConsoleScreenBufferInfo(standard_handle(stream), &screen) == 0) return std::nullopt;
    return screen.srWindow.Right - screen.srWindow.Left + 1;
}

Result<std::string> read_standard_input(size_t most) { return read_all(standard_handle(Stream::input), most); }

Result<std::string> read_all(const std::string& path) {
    constexpr size_t largest = 1U << 30U;
    const Handle file = open_existing(path, GENERIC_READ);
    return file ? read_all(file.get(), largest) : last_failure();
}

}  // namespace libdoctor
