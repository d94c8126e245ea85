#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace libdoctor {

/// Changes to what a file asks of the loader.
struct Edits {
    std::vector<std::string> added_needs;
    std::map<std::string, std::string> renamed_needs;
    std::optional<std::vector<std::string>> search_path;  ///< The whole new list.
    bool clear_executable_stack = false;
    std::string interpreter;  ///< Empty keeps it.
    bool sign_again = false;
    bool needs_new_controls = false;

    bool operator==(const Edits&) const = default;
};

}  // namespace libdoctor
