#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "system/result.h"

namespace libdoctor {

enum class Stream : uint8_t { input, output, error };

/// Call this first. It keeps a closed standard stream from being reused for a file, and tunes the allocator.
void prepare_process();

/// Makes writing past a size limit an error that can be cleaned up after, instead of a fatal signal.
void survive_failed_writes();

/// A single write is tried first, so that short texts from several processes do not mix.
Errno write_to(Stream stream, std::string_view bytes);

/// Makes the processes of one machine take turns. mpirun would mix their output, in pieces of 4 KB.
Errno write_in_turn(Stream stream, std::string_view bytes);

bool is_terminal(Stream stream);
/// Whether stdin is a pipe or a file, and so will come to an end.
bool has_piped_input();

/// Nothing unless the stream is a terminal.
std::optional<size_t> terminal_columns(Stream stream);

/// Everything up to the end. Beyond `most` bytes, only about that many at the end are kept.
Result<std::string> read_standard_input(size_t most);
/// Also reads a pipe or a file in /proc.
Result<std::string> read_all(const std::string& path);

/// A text file that the user has named, or stdin for "-", as UTF-8. Throws Error.
std::string read_user_text(const std::string& path, size_t most = SIZE_MAX / 2);

}  // namespace libdoctor
