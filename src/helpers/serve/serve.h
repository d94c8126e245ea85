#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace libdoctor {

using Answerer = std::function<std::string(std::string_view request)>;

/// The whole life of a HelperProgram. Each request has limits on memory and time, and an exception ends the process.
[[noreturn]] void serve(const Answerer& answer);

}  // namespace libdoctor
