#pragma once

#include "judge/session.h"
#include "libdoctor/check.h"

namespace libdoctor {

/// Whether it is an error that the targets hold nothing to check.
enum class Emptiness : uint8_t { is_error, is_fine };

/// As the public check, for a caller who keeps the session.
void check(const std::vector<std::string>& targets, Session& session, const Listener& listener,
           Emptiness emptiness = Emptiness::is_error);

/// Whether a bare word is no file, library, program or package.
bool names_nothing(Session& session, const std::string& word);

}  // namespace libdoctor
