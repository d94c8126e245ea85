#pragma once

#include <set>
#include <string>
#include <string_view>

namespace libdoctor {

/// Each has five columns, with one space between them.
using BaselineEntries = std::set<std::string>;

// These two throw Error.
BaselineEntries read_baseline(const std::string& path);
BaselineEntries parse_baseline(std::string_view text, const std::string& path);

bool looks_like_baseline(std::string_view start);
std::string baseline_text(const BaselineEntries& entries);

}  // namespace libdoctor
