#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace libdoctor {

/// What the frames of Python's and Node's tracebacks in a log show. The innermost comes first, and only the first few
/// are kept.
struct Traceback {
    std::vector<std::string> sites;      ///< The site-packages directories.
    std::vector<std::string> libraries;  ///< Such as /opt/env/lib/python3.12.
    std::vector<std::string> packages;   ///< Top-level names, from a frame's path or from its import statement.

    std::vector<std::string> node_packages;  ///< Their folders.
    std::vector<std::string> archives;       ///< Electron's app.asar.
};

Traceback read_traceback(std::string_view log);

}  // namespace libdoctor
