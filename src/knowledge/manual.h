#pragma once

#include <string_view>
#include <vector>

namespace libdoctor {

/// One section of docs/findings.md, which is built into the program.
struct ManualEntry {
    std::string_view code;
    std::string_view cause;  ///< Empty for the entry of the code itself.
    std::string_view text;   ///< Markdown.
};

std::vector<ManualEntry> manual_entries();

/// The entries for "CODE", "CAUSE", or both as a report shows them: "[CODE: CAUSE]".
std::vector<ManualEntry> look_up_in_manual(std::string_view words);

}  // namespace libdoctor
