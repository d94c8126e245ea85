#pragma once

#include <set>

#include "judge/target.h"
#include "support/lazy.h"
#include "sweep/inventory.h"

namespace libdoctor {

/// The files that targets name as their loader. klibc's is a static program, and only its name is a library's.
/// Safe from several threads.
class NamedLoaders {
public:
    NamedLoaders(const FileTree& files, FileStore& store, const std::vector<Item>& items)
        : files_(files), store_(store), items_(items) {}

    /// Nothing unless what was taken for a library is such a program.
    std::optional<Target> as_program(const Target& library) const;

private:
    /// Null if it is no ELF file.
    FilePointer open_elf(const std::string& path) const;
    std::set<FileId> find_all() const;

    const FileTree& files_;
    FileStore& store_;
    const std::vector<Item>& items_;
    Lazy<std::set<FileId>> all_;
};

}  // namespace libdoctor
