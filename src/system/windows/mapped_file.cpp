#include "system/mapped_file.h"

#include <io.h>

#include <bit>
#include <system_error>

#include "system/resource_errors.h"
#include "system/scratch.h"
#include "system/sigbus_guard.h"
#include "system/windows/win32.h"

namespace libdoctor {
namespace {

HANDLE handle_of(int descriptor) { return std::bit_cast<HANDLE>(::_get_osfhandle(descriptor)); }

int descriptor_for(HANDLE handle) { return ::_open_osfhandle(std::bit_cast<intptr_t>(handle), 0); }

int nameless_file(const std::string& directory) {
    std::wstring name(MAX_PATH, L'\0');
    HANDLE file = ::GetTempFileNameW(wide_path(directory).c_str(), L"ld", 0, name.data()) == 0
                      ? INVALID_HANDLE_VALUE
                      : ::CreateFileW(name.c_str(), GENERIC_READ | GENERIC_WRITE, 0, nullptr, OPEN_EXISTING,
                                      FILE_FLAG_DELETE_ON_CLOSE, nullptr);
    if (file == INVALID_HANDLE_VALUE)
        throw std::system_error(static_cast<int>(::GetLastError()), std::system_category(),
                                "cannot make a scratch file in " + directory);
    return descriptor_for(file);
}

}  // namespace

Result<MappedFile> MappedFile::open(const std::string& path) {
    const Handle file = open_existing(path, GENERIC_READ);
    BY_HANDLE_FILE_INFORMATION status{};
    if (!file || ::GetFileInformationByHandle(file.get(), &status) == 0) return last_failure();
    if ((status.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) != 0) return Failure{Errno::is_directory};
    HANDLE copy = nullptr;
    ::DuplicateHandle(::GetCurrentProcess(), file.get(), ::GetCurrentProcess(), &copy, 0, FALSE, DUPLICATE_SAME_ACCESS);
    const int descriptor = descriptor_for(copy);
    Result<MappedFile> mapped = of(descriptor, 0, uint64_t{status.nFileSizeHigh} << 32U | status.nFileSizeLow, path);
    ::_close(descriptor);
    return mapped;
}

Result<MappedFile> MappedFile::of(int descriptor, uint64_t offset, uint64_t size, const std::string& name) {
    MappedFile mapped;
    if (size == 0) return mapped;
    constexpr uint64_t granularity = 65536;
    const uint64_t lead = offset % granularity;
    const Handle mapping(::CreateFileMappingW(handle_of(descriptor), nullptr, PAGE_READONLY, 0, 0, nullptr));
    void* start = ::MapViewOfFile(mapping.get(), FILE_MAP_READ, static_cast<DWORD>(offset >> 32U),
                                  static_cast<DWORD>(offset - lead), lead + size);
    if (start == nullptr) throw OutOfMemory("cannot map " + name);
    mapped.owner_ = std::shared_ptr<void>(start, ::UnmapViewOfFile);
    mapped.bytes_ = {static_cast<const char*>(start) + lead, size};
    return mapped;
}

std::string MappedFile::copy(size_t room) const {
    std::string copied;
    copied.reserve(bytes_.size() + room);
    return std::move(copied.append(bytes_));
}

// Windows does not let a file shrink while it is mapped.

void install_sigbus_guard() {}

bool has_lost_pages(std::string_view /*mapped*/) { return false; }

bool has_any_lost_pages() { return false; }

Scratch::Scratch(const std::string& directory) : file_(nameless_file(directory)) {}

Scratch::~Scratch() { ::_close(file_); }

uint64_t Scratch::begin() { return end_; }  // NOLINT(readability-make-member-function-const): POSIX moves the end.

void Scratch::append(std::string_view bytes) {
    if (!write_all(handle_of(file_), bytes))
        throw std::system_error(static_cast<int>(::GetLastError()), std::system_category(), "cannot unpack to TEMP");
    end_ += bytes.size();
}

Result<MappedFile> Scratch::map_all() const { return map(0, end_); }

uint64_t Scratch::room() const {
    std::wstring name(MAX_PATH, L'\0');
    name.resize(std::min<size_t>(::GetFinalPathNameByHandleW(handle_of(file_), name.data(), MAX_PATH, 0), MAX_PATH));
    ULARGE_INTEGER available{};
    return ::GetDiskFreeSpaceExW(name.substr(0, name.rfind(L'\\') + 1).c_str(), &available, nullptr, nullptr) != 0
               ? available.QuadPart
               : UINT64_MAX / 2;
}

}  // namespace libdoctor
