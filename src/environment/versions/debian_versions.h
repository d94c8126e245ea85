#pragma once

#include <string_view>

namespace libdoctor {

/// Whether a version meets a relation such as ">= 1:2.0~rc1-1", in dpkg's order. An empty one allows any version.
bool meets_debian_relation(std::string_view version, std::string_view relation);

}  // namespace libdoctor
