#include "sweep/named_loaders.h"

#include "format/elf/elf_file.h"

namespace libdoctor {

FilePointer NamedLoaders::open_elf(const std::string& path) const {
    const FilePointer file = store_.peek(files_, path).or_empty();
    return file && elf_of(*file) != nullptr ? file : nullptr;
}

std::set<FileId> NamedLoaders::find_all() const {
    std::set<FileId> loaders;
    for (const Item& item : items_) {
        const FilePointer file = open_elf(item.word);
        if (!file || elf_of(*file)->interpreter().empty()) continue;
        if (const auto status = files_.status(std::string(elf_of(*file)->interpreter()))) loaders.insert(status->id);
    }
    return loaders;
}

std::optional<Target> NamedLoaders::as_program(const Target& library) const {
    const FilePointer file = open_elf(library.path);
    if (!file || !elf_of(*file)->is_program() || !all_.get([&] { return find_all(); }).contains(file->status.id))
        return std::nullopt;
    Target program = library;
    program.kind = TargetKind::program;
    program.launch.program = library.path;
    program.launch.opens.clear();
    program.remarks.emplace_back("Other programs name it as their loader, so it was checked as a program.");
    return program;
}

}  // namespace libdoctor
