#include "system/windows/win32.h"

#include <algorithm>
#include <array>

#include "support/paths.h"

namespace libdoctor {

std::wstring to_utf16(std::string_view text) {
    std::wstring wide(text.size(), L'\0');
    wide.resize(static_cast<size_t>(::MultiByteToWideChar(CP_UTF8, 0, text.data(), static_cast<int>(text.size()),
                                                          wide.data(), static_cast<int>(wide.size()))));
    return wide;
}

std::string to_utf8(std::wstring_view text) {
    std::string narrow(3 * text.size(), '\0');
    narrow.resize(
        static_cast<size_t>(::WideCharToMultiByte(CP_UTF8, 0, text.data(), static_cast<int>(text.size()), narrow.data(),
                                                  static_cast<int>(narrow.size()), nullptr, nullptr)));
    return narrow;
}

std::string current_folder() {
    std::wstring folder(::GetCurrentDirectoryW(0, nullptr), L'\0');
    folder.resize(::GetCurrentDirectoryW(static_cast<DWORD>(folder.size()), folder.data()));
    return normalize(from_windows_path(to_utf8(folder)));
}

std::wstring wide_path(const std::string& path) {
    static const std::string here = current_folder();
    const std::string whole = normalize(join_path(here, path));
    if (path.empty() || !is_on_drive(whole)) return {};
    const std::string spelled = to_windows_path(whole);
    return to_utf16(spelled[0] == '\\' ? R"(\\?\UNC)" + spelled.substr(1) : R"(\\?\)" + spelled);
}

Handle open_existing(const std::string& path, DWORD access, DWORD flags) {
    return Handle(::CreateFileW(wide_path(path).c_str(), access, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
                                nullptr, OPEN_EXISTING, flags | FILE_FLAG_BACKUP_SEMANTICS, nullptr));
}

Failure last_failure() {
    switch (::GetLastError()) {
        case ERROR_FILE_NOT_FOUND:
        case ERROR_PATH_NOT_FOUND:
        case ERROR_INVALID_NAME:
        case ERROR_BAD_PATHNAME:
        case ERROR_BAD_NETPATH:
        case ERROR_BAD_NET_NAME:
        case ERROR_CANT_ACCESS_FILE:  // Such as the Store's stand-in for python.exe.
        case ERROR_NOT_READY: return {Errno::no_entry};
        case ERROR_DIRECTORY: return {Errno::not_directory};
        case ERROR_ACCESS_DENIED:
        case ERROR_SHARING_VIOLATION: return {Errno::access_denied};
        case ERROR_CANT_RESOLVE_FILENAME: return {Errno::link_loop};
        case ERROR_BROKEN_PIPE:
        case ERROR_NO_DATA: return {Errno::broken_pipe};
        case ERROR_DISK_FULL: return {Errno::no_space};
        default: return {Errno::io_error};
    }
}

bool write_all(HANDLE handle, std::string_view bytes) {
    for (DWORD written = 0; !bytes.empty(); bytes.remove_prefix(written))
        if (::WriteFile(handle, bytes.data(), static_cast<DWORD>(std::min<size_t>(bytes.size(), 1U << 24U)), &written,
                        nullptr) == 0)
            return false;
    return true;
}

Result<std::string> read_all(HANDLE handle, size_t most) {
    std::string text;
    std::array<char, 65536> block{};
    for (DWORD size = 1; size > 0;) {
        if (::ReadFile(handle, block.data(), block.size(), &size, nullptr) == 0 &&
            ::GetLastError() != ERROR_BROKEN_PIPE)
            return last_failure();
        text.append(block.data(), size);
        // A byte order mark stays, and so does the pairing of bytes.
        if (text.size() > 2 * most) text.erase(2, (text.size() - most) & ~size_t{1});
    }
    return text;
}

}  // namespace libdoctor
