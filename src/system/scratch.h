#pragma once

#include <cstdint>
#include <string_view>

#include "system/mapped_file.h"

namespace libdoctor {

/// Room on disk for what is unpacked. It is one file without a name, so nothing can be written outside it, and nothing
/// is left however the process ends. Throws std::system_error.
class Scratch {
public:
    explicit Scratch(const std::string& directory);

    Scratch(const Scratch&) = delete;
    Scratch& operator=(const Scratch&) = delete;
    ~Scratch();

    /// Begins a new piece, and returns where it starts.
    uint64_t begin();
    void append(std::string_view bytes);
    Result<MappedFile> map(uint64_t offset, uint64_t size) const {
        return MappedFile::of(file_, offset, size, "a file of the archive");
    }
    /// With what a forked process has appended.
    Result<MappedFile> map_all() const;
    /// How much more its file system can take.
    uint64_t room() const;

private:
    int file_;
    uint64_t end_ = 0;
};

}  // namespace libdoctor
