#pragma once

#include <sys/stat.h>

#include <string>
#include <utility>

namespace libdoctor {

using ChangeTime = std::pair<time_t, long>;

/// When a file, or a symlink itself, was made or last changed. No program can set that back. Zero if it is not there.
inline ChangeTime change_time(const std::string& path) {
    struct stat status{};
    ::lstat(path.c_str(), &status);
    return {status.st_ctim.tv_sec, status.st_ctim.tv_nsec};
}

}  // namespace libdoctor
