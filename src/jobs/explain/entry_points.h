#pragma once

#include <optional>

#include "format/text/messages/loader_messages.h"
#include "judge/session.h"

namespace libdoctor {

/// dlsym complains in the same words as dlopen. This tells them apart: the file neither uses the symbol nor has it.
std::optional<TargetReport> missed_entry_point(const LoggedFailure& failure, Session& session);

/// Whether an interpreter cannot use a module without a function of this name.
bool is_entry_point_name(std::string_view symbol);

}  // namespace libdoctor
