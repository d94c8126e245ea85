#pragma once

#include <string_view>

namespace libdoctor {

/// Whether a version and build meet the part of a requirement that follows the name, such as ">=1.2,<2.0a0 mpi_*". A
/// requirement in a form that is not understood allows anything.
bool meets_conda_spec(std::string_view version, std::string_view build, std::string_view spec);

}  // namespace libdoctor
