#include "format/file_store.h"

namespace libdoctor {
namespace {

void parse(OpenedFile& file) {
    if (!has_elf_magic(file.bytes())) return;
    try {
        file.elf = std::make_unique<const ElfFile>(file.bytes());
    } catch (const Truncated& error) {
        file.damage = error.what();
        file.truncated = true;
    } catch (const Malformed& error) {
        file.damage = error.what();
    }
}

}  // namespace

Result<FilePointer> FileStore::open(const FileTree& files, const std::string& path) {
    const auto file = peek(files, path);
    if (!file) return file.failure();
    const std::scoped_lock lock(mutex_);
    return opened_.try_emplace((*file)->status.id, *file).first->second;
}

Result<FilePointer> FileStore::peek(const FileTree& files, const std::string& path) {
    const auto status = files.status(path);
    if (!status) return status.failure();
    {
        const std::scoped_lock lock(mutex_);
        if (const auto known = opened_.find(status->id); known != opened_.end()) return known->second;
    }
    const auto file = std::make_shared<OpenedFile>();
    file->status = *status;
    // Opening a FIFO or a device could block, or have effects.
    if (status->type == FileType::regular) {
        auto mapped = files.map(path);
        if (!mapped) return mapped.failure();
        file->contents = std::move(*mapped);
        parse(*file);
    }
    return FilePointer(file);
}

}  // namespace libdoctor
