#include "system/replace_file.h"

#include <system_error>

#include "support/paths.h"
#include "system/windows/win32.h"

namespace libdoctor {
namespace {

[[noreturn]] void refuse_write(const std::string& path, DWORD error = ::GetLastError()) {
    throw std::system_error(static_cast<int>(error), std::system_category(), "cannot write " + path);
}

}  // namespace

// A new file gets its access list from its folder, so there is no mode to copy.
Replacement::Replacement(std::string path, std::string_view contents, const std::string& /*model*/,
                         bool /*take_identity*/)
    : path_(std::move(path)),
      temporary_(join_path(directory_of(path_), ".libdoctor-" + std::to_string(::GetCurrentProcessId()))) {
    const auto create = [this] {
        return ::CreateFileW(wide_path(temporary_).c_str(), GENERIC_WRITE, FILE_SHARE_DELETE, nullptr, CREATE_NEW, 0,
                             nullptr);
    };
    HANDLE opened = create();
    for (; opened == INVALID_HANDLE_VALUE; opened = create()) {
        if (::GetLastError() != ERROR_FILE_EXISTS) refuse_write(path_);
        temporary_ += '~';
    }
    const Handle file(opened);
    if (write_all(file.get(), contents) && ::FlushFileBuffers(file.get()) != 0) return;
    const DWORD error = ::GetLastError();
    ::DeleteFileW(wide_path(temporary_).c_str());
    refuse_write(path_, error);
}

Replacement::~Replacement() {
    if (!temporary_.empty()) ::DeleteFileW(wide_path(temporary_).c_str());
}

void Replacement::commit() {
    stop_if_interrupted();
    if (::MoveFileExW(wide_path(temporary_).c_str(), wide_path(path_).c_str(), MOVEFILE_REPLACE_EXISTING) == 0)
        refuse_write(path_);
    temporary_.clear();
}

void write_file(const std::string& path, std::string_view contents) { Replacement(path, contents).commit(); }

std::string keep_backup(const std::string& path, const std::string& wanted) {
    for (unsigned number = 1;; ++number) {
        std::string backup = number == 1 ? wanted : wanted + "." + std::to_string(number);
        if (::CopyFileW(wide_path(path).c_str(), wide_path(backup).c_str(), TRUE) != 0) return backup;
        if (::GetLastError() != ERROR_FILE_EXISTS) refuse_write(backup);
    }
}

}  // namespace libdoctor
