#pragma once

#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "libdoctor/settings.h"

namespace libdoctor {

/// The names of the loaded libraries, sorted. Null where they are not known.
using Snapshot = std::shared_ptr<const std::vector<std::string_view>>;

struct TracedOpen {
    unsigned long process = 0;
    std::string_view directory;
    std::string_view name;
    unsigned long flags = 0;
    bool existed = false;  ///< Whether the name was a file's path at the time.
    std::string_view caller;
    std::string_view error;       ///< The next that the thread had. It may be from a dlsym.
    bool was_error_read = false;  ///< By the program itself.
    Snapshot before;
    Snapshot after;   ///< When the thread was next seen.
    Snapshot at_end;  ///< When the process was last seen.
};

/// A script, a package's manifest or a library that a program looked at. For find_library, the path is "-lNAME".
struct TracedTouch {
    unsigned long process = 0;
    std::string path;
    bool existed = false;
    bool was_read = false;
    size_t opens_before = 0;
};

struct TracedCrash {
    int signal = 0;
    std::string file;            ///< The one whose code was running. Empty if there is none.
    uint64_t offset = 0;         ///< Of the instruction, in that file.
    std::optional<size_t> open;  ///< The dlopen that had not yet returned.
};

/// The text that dlerror had last, which may be from a dlsym.
struct TracedError {
    unsigned long process = 0;
    std::string_view text;
    bool was_read = false;
    size_t opens_before = 0;
};

/// A program from its exec on, with its forks.
struct TracedImage {
    unsigned long process = 0;  ///< The one that started it. Forked children share the image.
    std::string program;
    std::string directory;
    Environment environment;  ///< Only what bears on loading.
    std::vector<TracedOpen> opens;
    bool has_changed_root = false;
    std::vector<TracedTouch> touches;
    std::optional<TracedCrash> crash;
    TracedError last_error;
    std::set<unsigned long> content;  ///< The processes that exited with 0, or went on to exec another program.
};

/// An attempt to start a program.
struct TracedExec {
    std::string name;
    bool searches_path = false;
    bool existed = false;
    std::string directory;
    Environment environment;

    auto operator<=>(const TracedExec&) const = default;
};

struct TraceLog {
    std::vector<TracedImage> images;
    std::vector<std::pair<TracedExec, size_t>> execs;  ///< Each once, with how often it was tried.
    std::set<unsigned long> exited;  ///< Of the processes that opened something, those that were seen to call exit.
    size_t processes = 0;
    bool is_incomplete = false;
};

/// A start or a dlopen whose files may be gone by the end.
struct KeepRequest {
    std::string directory;
    std::string program;
    std::string library;  ///< Empty for a start.
    std::string caller;
    Environment environment;
};

/// Throws Malformed.
KeepRequest read_keep_request(std::string_view record);

/// The result views the bytes. What follows a damaged record is left out.
TraceLog read_trace_log(std::string_view bytes);

}  // namespace libdoctor
