#pragma once

#define WIN32_LEAN_AND_MEAN
#ifndef NOMINMAX
#define NOMINMAX
#endif
#include <windows.h>

#include <string>
#include <string_view>

#include "system/result.h"

namespace libdoctor {

/// Closes a handle at the end of a scope.
class Handle {
public:
    explicit Handle(HANDLE handle) : handle_(handle) {}
    Handle(const Handle&) = delete;
    Handle& operator=(const Handle&) = delete;
    ~Handle() {
        if (*this) ::CloseHandle(handle_);
    }

    explicit operator bool() const { return handle_ != nullptr && handle_ != INVALID_HANDLE_VALUE; }
    HANDLE get() const { return handle_; }

private:
    HANDLE handle_;
};

std::wstring to_utf16(std::string_view text);
std::string to_utf8(std::wstring_view text);

std::string current_folder();

/// In the form that has no limit on its length. Empty for a path that is on no drive.
std::wstring wide_path(const std::string& path);

/// Others may go on reading, writing and deleting the file.
Handle open_existing(const std::string& path, DWORD access, DWORD flags = 0);

Failure last_failure();

/// These work on files, pipes and devices alike.
bool write_all(HANDLE handle, std::string_view bytes);
Result<std::string> read_all(HANDLE handle, size_t most);

}  // namespace libdoctor
