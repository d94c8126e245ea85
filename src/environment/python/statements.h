#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "environment/python/conditions.h"

namespace libdoctor {

/// Whether importing a script runs a statement of it, and fails if that does.
enum class Certainty : uint8_t {
    never,  ///< In a branch that this platform does not take.
    in_function,
    optional,     ///< Under a handler that catches the failure, in a fallback, or in a function that the script calls.
    conditional,  ///< In a branch that cannot be decided. The module may be absent, but it must load if it is there.
    certain,
};

struct ImportStatement {
    std::string module;              ///< With the leading dots of a relative import.
    std::vector<std::string> names;  ///< What follows "import" in a "from" statement.
    Certainty certainty = Certainty::certain;
    bool is_call = false;  ///< Of import_module or __import__, with a literal name.
};

/// In the order of the script.
std::vector<ImportStatement> import_statements(std::string_view script, const PythonTarget& target);

}  // namespace libdoctor
