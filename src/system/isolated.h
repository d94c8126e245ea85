#pragma once

#include <functional>
#include <optional>
#include <string>

namespace libdoctor {

/// Runs `work` in a child process with limits on time and memory that grow with `input_size`, and returns its result.
/// Nothing if it crashes, throws or exceeds a limit. This is for code that trusts its input more than it should.
std::optional<std::string> run_isolated(size_t input_size, const std::function<std::string()>& work);

}  // namespace libdoctor
