#pragma once

#include "diagnose/failed_search.h"
#include "diagnose/hazard_rules.h"
#include "diagnose/symbol_rules.h"

namespace libdoctor {

std::string signing_command(const std::string& path);

/// The edit breaks the signature, so the command signs the file again.
void advise_install_name_tool(Draft& draft, std::string summary, const std::string& options, const std::string& path);

/// Lists every place that dyld tried.
void explain_rpaths(const FailedSearch& search);

/// A library is asked for by an absolute path that is not there. `found` is where it is, if anywhere.
void blame_install_name(const FailedSearch& search, const std::string& found);

/// Another loaded library has what the recorded one lacks.
void blame_moved_symbols(SymbolCase& symbols);

Draft duplicate_rpath(const Inquiry& inquiry, const std::string& path, std::string_view entry);
void find_dyld_hazards(Scope& scope);
std::vector<std::string> dyld_remarks(const Inquiry& inquiry);

/// Whether a host or a system library that cannot be seen may have what a flat lookup missed.
bool may_be_met_unseen(const Inquiry& inquiry, ObjectId id, const Reference& reference);

}  // namespace libdoctor
