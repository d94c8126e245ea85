#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "format/elf_file.h"

namespace libdoctor {

struct ElfEdits {
    std::vector<std::string> added_needs;
    std::map<std::string, std::string> renamed_needs;
    std::optional<std::string> search_path;  ///< The whole new list.
    bool clear_executable_stack = false;

    bool operator==(const ElfEdits&) const = default;
};

/// A file cannot be rewritten safely.
class RewriteError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// The edited file. Throws RewriteError unless it has the same symbols as the original, and the edits.
std::string rewrite_elf(const ElfFile& original, const ElfEdits& edits);

/// Whether the code shows signs of building GCC's trampolines, which run on the stack.
bool uses_trampolines(const ElfFile& file);

}  // namespace libdoctor
