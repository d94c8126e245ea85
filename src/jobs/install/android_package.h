#pragma once

#include "jobs/install/new_package.h"

namespace libdoctor {

/// What is wrong with an APK, app bundle or AAR as a whole: how its libraries are packed, and which ABIs lack one.
/// `bytes` are those of the archive. Nothing for any other package, or if all is well.
std::optional<TargetReport> check_android_package(const NewPackage& package, std::string_view bytes);

}  // namespace libdoctor
