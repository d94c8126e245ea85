#pragma once

#include <string_view>

namespace libdoctor {

/// Whether a version is among those that a requirement of pip, conda or apk allows. It compares numbers, and
/// knows nothing of pre-releases. What it does not understand allows any version.
bool is_allowed_version(std::string_view version, std::string_view allowed);

}  // namespace libdoctor
