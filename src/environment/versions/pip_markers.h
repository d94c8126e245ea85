#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace libdoctor {

/// What is known of the Python that a package was installed for. An empty part is unknown.
struct MarkerFacts {
    std::string python_version;  ///< Such as "3.12".
    std::string platform;        ///< As sys.platform.
    std::string machine;         ///< As platform.machine().
};

/// Evaluates a requirement's marker by PEP 508, with no extra chosen. Nothing if the facts do not decide it.
std::optional<bool> evaluate_marker(std::string_view marker, const MarkerFacts& facts);

}  // namespace libdoctor
