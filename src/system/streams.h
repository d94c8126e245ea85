#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "system/result.h"

namespace libdoctor {

/// If stdin, stdout or stderr is closed, the next file to be opened would take its number, and get what is written
/// there. Afterwards such a stream still fails, and is still closed for a program that is started.
void reserve_standard_streams();

/// Returns 0 or an errno value. A single write is tried first, so that short texts from several processes do not mix.
int write_all(int descriptor, std::string_view bytes);

/// Everything up to the end, also of a pipe or of a file in /proc. Beyond `most` bytes, only about that many at the end
/// are kept.
Result<std::string> read_all(int descriptor, size_t most = SIZE_MAX / 2);
Result<std::string> read_all(const std::string& path);

/// A text file that the user has named, or stdin for "-", as UTF-8. Throws Error.
std::string read_user_text(const std::string& path, size_t most = SIZE_MAX / 2);

}  // namespace libdoctor
