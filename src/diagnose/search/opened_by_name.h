#pragma once

#include "diagnose/core/draft.h"
#include "diagnose/core/outcome.h"

// Libraries that a file opens with dlopen, as far as it declares them in its .note.dlopen, or a table knows them.
namespace libdoctor {

/// For the target and all that it needs.
std::vector<OpenedByName> libraries_opened_by_name(const Context& context);

/// Those that are required, and would not be found.
Drafts missing_parts(const Context& context, const std::vector<OpenedByName>& opened);

}  // namespace libdoctor
