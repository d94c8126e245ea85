#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "format/elf_file.h"
#include "format/macho_file.h"
#include "system/file_tree.h"

namespace libdoctor {

/// A file that the loader has found, with whatever could be read of it.
struct OpenedFile {
    FileStatus status;
    MappedFile contents;                                   ///< Empty unless it is a regular file.
    std::unique_ptr<const ElfFile> elf;                    ///< Null unless it is well-formed ELF.
    std::vector<std::unique_ptr<const MachoFile>> slices;  ///< None unless it is well-formed Mach-O.
    std::string damage;                                    ///< Why an ELF or Mach-O file could not be read.
    bool truncated = false;

    std::string_view bytes() const { return contents.bytes(); }

    /// The one slice that dyld would pick for a process of that architecture, or null.
    const MachoFile* slice_for(const Architecture& process) const;
    /// The ELF file or the slice that suits such a process, or null.
    const Binary* binary_for(const Architecture& process) const;
    /// The ELF file or the first slice, or null.
    const Binary* any_binary() const;
};

using FilePointer = std::shared_ptr<const OpenedFile>;

/// Opens and parses each file once, whatever names it goes by. Safe from several threads.
class FileStore {
public:
    Result<FilePointer> open(const FileTree& files, const std::string& path);

    /// As open, without keeping the file: for searches that look at thousands.
    Result<FilePointer> peek(const FileTree& files, const std::string& path);

private:
    std::mutex mutex_;
    std::map<FileId, FilePointer> opened_;
    std::shared_ptr<const MachoSymbolReader> macho_reader_ = std::make_shared<MachoSymbolReader>();
};

}  // namespace libdoctor
