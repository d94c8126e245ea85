#pragma once

#include <memory>
#include <mutex>
#include <unordered_map>

#include "format/elf_file.h"
#include "format/macho_file.h"
#include "system/file_tree.h"
#include "system/machine.h"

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

/// Opens and parses each file once, whatever names it goes by. Only where mappings run short does it let go of those
/// that nobody is using. Safe from several threads.
class FileStore {
public:
    Result<FilePointer> open(const FileTree& files, const std::string& path);

    /// For searches that look at thousands: keeps only the files that are looked at time and again.
    Result<FilePointer> peek(const FileTree& files, const std::string& path);

    /// The paths of those that were cut short while they were being read.
    std::vector<std::string> shrunken_files();

private:
    struct Entry {
        FilePointer file;
        unsigned looks = 0;
        std::string path;
    };

    Result<FilePointer> fetch(const FileTree& files, const std::string& path, unsigned looks_to_keep);
    void make_room(uint64_t size);

    std::mutex mutex_;
    std::unordered_map<FileId, Entry, FileId::Hash> entries_;
    uint64_t most_bytes_ = address_space_limit() / 4;
    // Since room was last made:
    uint64_t bytes_kept_ = 0;
    size_t files_kept_ = 0;
    std::shared_ptr<const MachoSymbolReader> macho_reader_ = std::make_shared<MachoSymbolReader>();
};

}  // namespace libdoctor
