#pragma once

#include <span>
#include <string_view>

namespace libdoctor {

/// One line of builds that a machine learning framework publishes on PyPI or its own index.
struct FrameworkBuild {
    std::string_view framework;
    std::string_view cuda;  ///< Such as "12.6".
    unsigned oldest_gpu = 0;
    unsigned newest_gpu = 0;
    std::string_view requirement;  ///< For pip, without a version.
    std::string_view first;        ///< The first release of the framework that has this build,
    std::string_view last;         ///< and the last. Empty while it goes on.
};

struct Framework {
    std::string_view name;
    std::string_view packages;  ///< Patterns for its packages. The first one carries its version.
    std::string_view rivals;    ///< Its builds that must not be installed together.
    std::string_view newest;    ///< The newest release that the table was checked against.
};

/// Null for a package of no known framework.
const Framework* framework_of(std::string_view package);

/// Of one framework, the preferred build comes first.
std::span<const FrameworkBuild> framework_builds();

}  // namespace libdoctor
