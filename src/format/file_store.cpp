#include "format/file_store.h"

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

// A plain process takes the refined slice if there is one. An arm64e process takes nothing else.
const MachoFile* OpenedFile::slice_for(const Architecture& process) const {
    const MachoFile* best = nullptr;
    for (const auto& slice : slices) {
        const Architecture& own = slice->architecture();
        const bool is_too_plain =
            process.cpu == Cpu::aarch64 && process.is_refined && !own.is_refined && !slice->is_system();
        if (own.suits(process) && !is_too_plain && (best == nullptr || own.is_refined)) best = slice.get();
    }
    return best;
}

const Binary* OpenedFile::binary_for(const Architecture& process) const {
    if (elf) return elf->architecture().suits(process) ? elf.get() : nullptr;
    return slice_for(process);
}

const Binary* OpenedFile::any_binary() const {
    if (elf) return elf.get();
    return slices.empty() ? nullptr : slices[0].get();
}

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
        parse(*file, macho_reader_);
    }
    return FilePointer(file);
}

}  // namespace libdoctor
