#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "libdoctor/settings.h"

// What the text of a shell script shows. Nothing is run, so only the plain ways of writing things are understood.
namespace libdoctor {

/// No more of a script is read.
constexpr size_t longest_script = 1U << 18U;

struct Assignment {
    size_t line = 0;
    std::string value;  ///< Empty where it cannot be worked out.
};

/// Each line that gives the variable a value, in which the variable's own earlier value counts as empty.
std::vector<Assignment> assignments_to(std::string_view script, std::string_view variable, Environment environment);

/// The same for a script that is started as `path`, with no variables set. `resolve` follows symlinks.
std::vector<Assignment> assignments_when_run(std::string_view script, const std::string& path,
                                             std::string_view variable,
                                             const std::function<std::string(const std::string&)>& resolve);

/// A script that sets variables, and ends by starting a program.
struct Wrapper {
    std::string program;
    std::map<std::string, Assignment> exported;
};

/// `path` is the script's own, and `resolve` follows symlinks. Nothing unless the program and all of the `wanted`
/// variables are certain.
std::optional<Wrapper> read_wrapper(std::string_view script, const std::string& path, const Environment& environment,
                                    const std::vector<std::string_view>& wanted,
                                    const std::function<std::string(const std::string&)>& resolve);

}  // namespace libdoctor
