#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "system/result.h"

namespace libdoctor {

/// A file's bytes, mapped read-only. Copies share the mapping, and no descriptor stays open.
class MappedFile {
public:
    MappedFile() = default;

    /// Fails for anything but a regular file.
    static Result<MappedFile> open(const std::string& path);

    /// Part of an open file. The offset must be a multiple of the page size.
    static Result<MappedFile> of(int descriptor, uint64_t offset, uint64_t size, const std::string& name);

    /// Bytes that exist in memory only.
    static MappedFile holding(std::string bytes);

    std::string_view bytes() const { return bytes_; }

    /// With room to grow by so many bytes. It lets go of each piece that it has read, so the file is in memory only
    /// once.
    std::string copy(size_t room) const;

private:
    bool is_mapping_ = false;
    std::shared_ptr<const void> owner_;
    std::string_view bytes_;
};

}  // namespace libdoctor
