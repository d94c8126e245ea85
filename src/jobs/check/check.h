#pragma once

#include "judge/session.h"
#include "libdoctor/check.h"

namespace libdoctor {

/// As the public check, for a caller who keeps the session.
void check(const std::vector<std::string>& targets, Session& session, const Listener& listener);

}  // namespace libdoctor
