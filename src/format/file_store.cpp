#include "format/file_store.h"

#include <utility>

#include "format/elf/elf_file.h"
#include "system/machine.h"
#include "system/resource_errors.h"
#include "system/sigbus_guard.h"

namespace libdoctor {

FileStore::FileStore() : most_bytes_(address_space_limit() / 4) {}

Result<FilePointer> FileStore::open(const FileTree& files, const std::string& path) { return fetch(files, path, true); }

Result<FilePointer> FileStore::peek(const FileTree& files, const std::string& path) {
    try {
        return fetch(files, path, false);
    } catch (const OutOfMemory&) {
        return Failure{Errno::no_memory};  // A file that merely lies nearby should not end the check.
    }
}

Result<FilePointer> FileStore::fetch(const FileTree& files, const std::string& path, bool is_needed) {
    const auto status = files.status(path);
    if (!status) return status.failure();
    Entry& entry = entries_[status->id];
    if (const std::scoped_lock lock(entry.mutex); entry.file) return entry.file;
    const std::scoped_lock opening(entry.opening);
    if (const std::scoped_lock lock(entry.mutex); entry.file) return entry.file;
    make_room(status->size);

    const auto file = std::make_shared<OpenedFile>();
    file->status = *status;
    // Opening a FIFO or a device could block, or have effects.
    if (status->type == FileType::regular) {
        auto mapped = files.map(path);
        if (!mapped) return mapped.failure();
        file->contents = std::move(*mapped);
        file->parse();
    }

    const std::scoped_lock lock(mutex_, entry.mutex);
    if (entry.serial == 0) entry.serial = ++last_serial_;
    file->serial = entry.serial;
    constexpr size_t as_in_a_tree = 500;
    const bool may_be_asked_again = std::exchange(entry.was_seen, true) || kept_.size() >= as_in_a_tree;
    if (!is_needed && !may_be_asked_again && file->format != BinaryFormat::mach_o) return FilePointer(file);
    kept_.emplace_back(&entry, path);
    bytes_kept_ += status->size;
    ++files_kept_;
    return entry.file = file;
}

std::vector<std::string> FileStore::shrunken_files() {
    std::vector<std::string> paths;
    if (!has_any_lost_pages()) return paths;
    const std::scoped_lock lock(mutex_);
    for (const auto& [entry, path] : kept_)
        if (has_lost_pages(entry->file->bytes())) paths.push_back(path);
    return paths;
}

void FileStore::make_room(uint64_t size) {
    constexpr size_t most_files = 20'000;  // Linux allows a process 65,530 mappings.
    const std::scoped_lock lock(mutex_);
    if (bytes_kept_ + size <= most_bytes_ && files_kept_ < most_files) return;
    has_run_short_ = true;
    std::erase_if(kept_, [](const auto& kept) {
        Entry& entry = *kept.first;
        const std::scoped_lock entry_lock(entry.mutex);
        if (entry.file.use_count() > 1) return false;
        entry.file.reset();
        entry.was_seen = false;
        return true;
    });
    bytes_kept_ = files_kept_ = 0;
}

}  // namespace libdoctor
