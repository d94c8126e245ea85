#include "format/file_store.h"

#include <cerrno>
#include <utility>

#include "format/elf/elf_file.h"
#include "format/macho/macho_file.h"
#include "support/parallel.h"
#include "system/lost_pages.h"
#include "system/machine.h"
#include "system/shortage.h"

namespace libdoctor {
namespace {

void parse(OpenedFile& file, const std::shared_ptr<const MachoSymbolReader>& macho_reader) {
    try {
        if (has_elf_magic(file.bytes())) file.elf = std::make_unique<const ElfFile>(file.bytes());
        if (has_macho_magic(file.bytes()))
            for (MachoLayout& slice : read_macho_slices(file.bytes()))
                file.slices.push_back(std::make_unique<const MachoFile>(std::move(slice), macho_reader));
    } catch (const Truncated& error) {
        file.damage = error.what();
        file.truncated = true;
    } catch (const Malformed& error) {
        file.damage = error.what();
    }
}

}  // namespace

FileStore::FileStore()
    : most_bytes_(address_space_limit() / 4),
      is_limited_(most_bytes_ < UINT64_MAX / 4),
      macho_reader_(std::make_shared<MachoSymbolReader>()) {}

Result<FilePointer> FileStore::open(const FileTree& files, const std::string& path) { return fetch(files, path, true); }

Result<FilePointer> FileStore::peek(const FileTree& files, const std::string& path) {
    try {
        return fetch(files, path, false);
    } catch (const OutOfMemory&) {
        return Failure{ENOMEM};  // A file that merely lies nearby should not end the check.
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
        parse(*file, macho_reader_);
    }

    const std::scoped_lock lock(mutex_, entry.mutex);
    if (entry.serial == 0) entry.serial = ++last_serial_;
    file->serial = entry.serial;
    constexpr size_t as_in_a_tree = 500;
    const bool may_be_asked_again = std::exchange(entry.was_seen, true) || kept_.size() >= as_in_a_tree;
    if (!is_needed && !may_be_asked_again && file->slices.empty()) return FilePointer(file);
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

void FileStore::drop_pages(unsigned jobs) {
    constexpr size_t batch = 48;
    const std::scoped_lock lock(mutex_);
    const unsigned threads = threads_for(kept_.size() / (2 * batch), jobs);
    if (threads == 1) return;
    std::vector<std::pair<const char*, const MappedFile*>> mappings;
    for (const auto& [entry, path] : kept_) mappings.emplace_back(entry->file->bytes().data(), &entry->file->contents);
    std::ranges::sort(mappings);
    for_each_in_parallel((mappings.size() + batch - 1) / batch, threads, [&](size_t number) {
        std::vector<const MappedFile*> files;
        for (size_t i = number * batch; i < std::min((number + 1) * batch, mappings.size()); ++i)
            files.push_back(mappings[i].second);
        MappedFile::drop_pages(files);
    });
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
