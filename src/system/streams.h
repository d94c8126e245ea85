#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "system/result.h"

namespace libdoctor {

/// Returns 0 or an errno value. A single write is tried first, so that short texts from several processes do not mix.
int write_all(int descriptor, std::string_view bytes);

/// Everything up to the end, also of a pipe or of a file in /proc. Beyond `most` bytes, only about that many at the end
/// are kept.
Result<std::string> read_all(int descriptor, size_t most = SIZE_MAX / 2);
Result<std::string> read_all(const std::string& path);

}  // namespace libdoctor
