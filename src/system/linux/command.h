#pragma once

#include <string>
#include <vector>

#include "libdoctor/settings.h"

namespace libdoctor {

struct Ending {
    int status = 0;  ///< As a shell gives it.
    int signal = 0;
    int exec_error = 0;
};

/// Runs a program with this process's descriptors and signal settings, and passes on the signals that are sent to this
/// process alone meanwhile. This process stops when the program does. There must be no other thread. Throws
/// std::system_error.
Ending run_to_end(const std::string& path, const std::vector<std::string>& words, const Environment& environment);

/// Ends this process by a signal, without a core dump.
[[noreturn]] void die_of(int signal);

/// Such as "SIGSEGV".
std::string signal_name(int signal);

}  // namespace libdoctor
