#pragma once

#include "diagnose/draft.h"
#include "diagnose/faults.h"

// The rules for failures, a file to each.
namespace libdoctor {

/// The kernel found no loader for the program.
Draft missing_interpreter(const Inquiry& inquiry);

/// A search ended without a file.
Draft missing_library(const Inquiry& inquiry, const Request& request);

/// A file was found and turned down.
Draft refused_file(const Inquiry& inquiry, const Refusal& refusal);

/// One file lacks versions of one library.
Draft missing_versions(const Inquiry& inquiry, const std::vector<VersionMiss>& misses);

/// A file built against one libc is being loaded by the other's loader.
Draft other_libc(const Inquiry& inquiry, ObjectId id);
bool is_for_other_libc(const Inquiry& inquiry, ObjectId id);

/// Symbols that no missing library or version accounts for.
Drafts undefined_symbols(const Inquiry& inquiry, ObjectId id, OpenSymbols symbols);

}  // namespace libdoctor
