#pragma once

#include "diagnose/core/draft.h"

namespace libdoctor {

/// A Qt program aborts at once without its platform plugin. These are the libraries that only that plugin lacks.
Drafts missing_for_qt_platform(const Context& context);

}  // namespace libdoctor
