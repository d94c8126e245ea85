#pragma once

#include <optional>
#include <string>
#include <vector>

#include "libdoctor/report.h"

namespace libdoctor {

/// Each part is a pattern, and an empty one matches anything.
struct IgnoreRule {
    std::string code;
    std::string cause;
    std::string file;
    std::string library;
    std::string symbol;
};

/// A libdoctor.toml. Its paths count from its own directory.
struct Config {
    Settings settings;
    std::string fail_on;
    std::string baseline;
    std::vector<IgnoreRule> ignores;
};

/// Throws Error, with the line, for anything that it does not understand.
Config read_config(const std::string& path);

}  // namespace libdoctor
