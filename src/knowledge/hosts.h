#pragma once

#include <span>
#include <string_view>

namespace libdoctor {

/// A program that opens plugins and supplies some of their symbols. Patterns are separated by spaces.
struct HostKind {
    std::string_view name;
    std::string_view entry_points;  ///< What its plugins export.
    std::string_view api;           ///< What it exports to them.
};

std::span<const HostKind> host_kinds();

}  // namespace libdoctor
