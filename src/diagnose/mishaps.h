#pragma once

#include <functional>
#include <optional>

#include "diagnose/examiner.h"

namespace libdoctor {

/// Runs one target's judgement so that its troubles stay its own: a file that changes under it, or damage that shows
/// only late, becomes its finding. With `may_pass_over`, what this build cannot read is merely unknown.
std::optional<TargetReport> contain_mishaps(Examiner& examiner, const std::string& word, bool may_pass_over,
                                            const std::function<std::optional<TargetReport>()>& judge);

}  // namespace libdoctor
