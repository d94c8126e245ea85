#pragma once

#include <memory>
#include <string>
#include <vector>

#include "format/binary.h"
#include "system/file_tree.h"

namespace libdoctor {

/// A file that the loader has found, with whatever could be read of it.
struct OpenedFile {
    FileStatus status;
    uint32_t serial = 0;  ///< A store counts its files from 1.
    MappedFile contents;  ///< Empty unless it is a regular file.
    std::optional<BinaryFormat> format;
    std::vector<std::unique_ptr<const Binary>> binaries;  ///< One for each processor. None if it is damaged.
    std::string damage;                                   ///< Why a file of a known format could not be read.
    bool truncated = false;

    std::string_view bytes() const { return contents.bytes(); }

    /// Sets all that follows from the contents.
    void parse();

    /// The part that a loader would pick for a process of that architecture, or null.
    const Binary* binary_for(const Architecture& process) const;
    /// The first part, or null.
    const Binary* any_binary() const { return binaries.empty() ? nullptr : binaries[0].get(); }
    /// What each part of it was built for, as far as its header shows.
    std::vector<Architecture> architectures() const;
};

using FilePointer = std::shared_ptr<const OpenedFile>;

using BinaryPointer = std::shared_ptr<const Binary>;

}  // namespace libdoctor
