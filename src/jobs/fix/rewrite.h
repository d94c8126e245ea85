#pragma once

#include <string>

#include "format/elf/elf_file.h"
#include "format/macho/macho_file.h"
#include "format/opened_file.h"
#include "jobs/fix/edits.h"

namespace libdoctor {

/// A file cannot be rewritten safely.
class RewriteError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

struct Rewritten {
    std::string bytes;
    std::string remark;  ///< What its user should know, if anything.
};

/// No code or data moves. Throws RewriteError unless it has the same symbols as the original, and the edits.
Rewritten rewrite_elf(const OpenedFile& file, const Edits& edits);

/// The edited file, with every slice's ad hoc signature renewed. Throws RewriteError.
Rewritten rewrite_macho(const OpenedFile& original, const Edits& edits);

/// Renames imported DLLs, or extends the manifest. Throws RewriteError.
Rewritten rewrite_pe(const OpenedFile& file, const Edits& edits);

/// Whether the code shows signs of building GCC's trampolines, which run on the stack.
bool uses_trampolines(const ElfFile& file);

}  // namespace libdoctor
