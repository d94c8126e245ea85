#pragma once

#include <unistd.h>

#include <chrono>
#include <optional>
#include <string_view>

#include "libdoctor/settings.h"

namespace libdoctor {

bool wants_color(const Environment& environment, int stream);

/// Nothing unless the stream is a terminal.
std::optional<size_t> terminal_width(int stream);

/// A count on stderr, if that is a terminal and the work takes long.
class Progress {
public:
    void show(size_t done, size_t total);
    void clear();

private:
    std::chrono::steady_clock::time_point next_ = std::chrono::steady_clock::now() + std::chrono::milliseconds(300);
    bool is_shown_ = false;
};

bool has_piped_input();

/// Makes writing past a size limit an error that is cleaned up after, and not a sudden death.
void survive_failed_writes();

/// Throws Error if that fails.
void print(std::string_view text, int stream = STDOUT_FILENO);

/// As print, but the ranks on one machine take turns. mpirun would mix their lines, in pieces of 4 KB.
void print_in_turn(std::string_view text);

/// Writes one line to stderr, under the program's name.
void complain(std::string_view message);

}  // namespace libdoctor
