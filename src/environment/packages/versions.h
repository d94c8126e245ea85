#pragma once

#include <string_view>

#include "environment/packages/database.h"

namespace libdoctor {

/// Whether a version is among those that a requirement of pip, conda or apk allows. It compares numbers, and
/// knows nothing of pre-releases. What it does not understand allows any version.
bool is_allowed_version(std::string_view version, std::string_view allowed);

inline bool allows_version(const Requirement& requirement, const InstalledPackage& package) {
    return is_allowed_version(package.id().version, requirement.versions);
}

}  // namespace libdoctor
