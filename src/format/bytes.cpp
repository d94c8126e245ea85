#include "format/bytes.h"

#include <fmt/format.h>

namespace libdoctor {

void Bytes::out_of_bounds(uint64_t offset, uint64_t length, std::string_view what) const {
    throw Malformed(fmt::format("{} needs {} bytes at {:#x} of {:#x}", what, length, offset, size()));
}

void require_in_file(const Bytes& file, uint64_t offset, uint64_t length, std::string_view what) {
    if (!file.holds(offset, length))
        throw Truncated(
            fmt::format("{} needs {} bytes at offset {}, but the file ends at {}", what, length, offset, file.size()));
}

}  // namespace libdoctor
