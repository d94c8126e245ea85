#pragma once

#include <string>

#include "environment/packages/installed_packages.h"
#include "format/text/messages/loader_messages.h"
#include "libdoctor/report.h"

namespace libdoctor {

/// The file that the failure is best named by.
std::string subject_of(const LoggedFailure& failure);

/// What a message proves by itself.
Finding finding_from_text(const LoggedFailure& failure, const InstalledPackages& packages);

/// Points to `libdoctor run`.
Fix watch_it_fail();

/// What a message proves where the files cannot be looked at.
TargetReport from_text_alone(const LoggedFailure& failure, const InstalledPackages& packages);

}  // namespace libdoctor
