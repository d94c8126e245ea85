#include "system/disk_tree.h"

#include <algorithm>

#include "support/paths.h"
#include "support/text.h"
#include "system/windows/win32.h"

namespace libdoctor {
namespace {

/// The top of the tree, and the names of servers, are folders only in libdoctor's spelling.
bool is_above_drives(std::string_view path) {
    return path == "/" || (is_within(path, "/UNC:") && std::ranges::count(path, '/') <= 2);
}

class WindowsDisk final : public FileTree {
public:
    Result<FileStatus> status(const std::string& path) const override {
        if (is_above_drives(normalize(path)))
            return FileStatus{.type = FileType::directory, .id = {0, path.size()}, .mode = 0755};
        const Handle file = open_existing(path, 0);
        BY_HANDLE_FILE_INFORMATION raw{};
        if (!file || ::GetFileInformationByHandle(file.get(), &raw) == 0) return last_failure();
        const auto joined = [](uint64_t high, uint64_t low) { return high << 32U | low; };
        constexpr uint64_t ticks_in_second = 10'000'000;
        constexpr int64_t seconds_before_1970 = 11'644'473'600;
        // Windows has no execute bit, so no file is said to lack it.
        return FileStatus{
            .type = (raw.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) != 0 ? FileType::directory : FileType::regular,
            .id = {raw.dwVolumeSerialNumber, joined(raw.nFileIndexHigh, raw.nFileIndexLow)},
            .size = joined(raw.nFileSizeHigh, raw.nFileSizeLow),
            .mode = 0755,
            .modified =
                static_cast<int64_t>(joined(raw.ftLastWriteTime.dwHighDateTime, raw.ftLastWriteTime.dwLowDateTime) /
                                     ticks_in_second) -
                seconds_before_1970};
    }

    Result<FileStatus> link_status(const std::string& path) const override {
        return read_link(path) ? FileStatus{.type = FileType::link, .mode = 0777} : status(path);
    }

    /// A symlink or a junction, as the way to where it finally leads.
    Result<std::string> read_link(const std::string& path) const override {
        const DWORD attributes = ::GetFileAttributesW(wide_path(path).c_str());
        if (attributes == INVALID_FILE_ATTRIBUTES || (attributes & FILE_ATTRIBUTE_REPARSE_POINT) == 0)
            return Failure{Errno::invalid};
        const std::string end = real_path(path).or_empty();
        const std::string way = relative_path(real_path(directory_of(path)).or_empty(), end);
        if (end.empty() || lowercase(way) == lowercase(base_name(path))) return Failure{Errno::invalid};
        return way.empty() ? "." : way;
    }

    Result<std::string> real_path(const std::string& path) const override {
        if (is_above_drives(normalize(path))) return normalize(path);
        const Handle file = open_existing(path, 0);
        if (!file) return last_failure();
        std::wstring name(::GetFinalPathNameByHandleW(file.get(), nullptr, 0, 0) + 1, L'\0');
        name.resize(::GetFinalPathNameByHandleW(file.get(), name.data(), static_cast<DWORD>(name.size()), 0));
        return normalize(name.empty() ? absolute(path) : from_windows_path(to_utf8(name)));
    }

    Result<MappedFile> map(const std::string& path) const override { return MappedFile::open(path); }

    Result<std::string> read_start(const std::string& path, size_t size) const override {
        const Handle file = open_existing(path, GENERIC_READ);
        std::string start(size, '\0');
        DWORD length = 0;
        if (!file || ::ReadFile(file.get(), start.data(), static_cast<DWORD>(size), &length, nullptr) == 0)
            return last_failure();
        start.resize(length);
        return start;
    }

    Result<std::vector<DirectoryEntry>> list(const std::string& directory) const override {
        std::vector<DirectoryEntry> entries;
        if (is_above_drives(normalize(directory))) return entries;
        std::wstring pattern = wide_path(directory);
        if (pattern.empty()) return Failure{Errno::no_entry};
        pattern += pattern.ends_with(L'\\') ? L"*" : L"\\*";
        WIN32_FIND_DATAW found{};
        HANDLE search = ::FindFirstFileW(pattern.c_str(), &found);
        if (search == INVALID_HANDLE_VALUE) return last_failure();
        for (bool has_more = true; has_more; has_more = ::FindNextFileW(search, &found) != 0) {
            DirectoryEntry entry{to_utf8(found.cFileName)};
            if (entry.name == "." || entry.name == "..") continue;
            if ((found.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) != 0) entry.type = FileType::directory;
            if ((found.dwFileAttributes & FILE_ATTRIBUTE_REPARSE_POINT) != 0 &&
                read_link(join_path(directory, entry.name)))
                entry.type = FileType::link;
            entries.push_back(std::move(entry));
        }
        ::FindClose(search);
        std::ranges::sort(entries, {}, &DirectoryEntry::name);
        return entries;
    }

    MountFlags mount_flags(const std::string& /*path*/) const override { return {}; }
    bool has_capabilities(const std::string& /*path*/) const override { return false; }
    std::string working_directory() const override { return working_directory_; }

private:
    std::string working_directory_ = current_folder();
};

}  // namespace

std::shared_ptr<const FileTree> open_disk() { return std::make_shared<WindowsDisk>(); }

}  // namespace libdoctor
