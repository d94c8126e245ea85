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

/// Points to `libdoctor run`, or to what takes its place on the failure's system.
Fix watch_it_fail(const LoggedFailure& failure);

bool is_from_android(const LoggedFailure& failure);

/// What a message proves where the files cannot be looked at.
TargetReport from_text_alone(const LoggedFailure& failure, const InstalledPackages& packages);

}  // namespace libdoctor
