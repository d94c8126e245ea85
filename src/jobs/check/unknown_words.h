#pragma once

#include "judge/session.h"

namespace libdoctor {

/// For a word that names nothing: where it was looked for, and the names that are near it.
TargetReport unknown_word(Session& session, const std::string& word);

}  // namespace libdoctor
