#pragma once

#include <span>
#include <string_view>

namespace libdoctor {

/// Feeds any bytes to one reader. It may refuse them in its own way, and must do nothing worse.
struct FuzzTarget {
    std::string_view name;
    void (*feed)(std::string_view bytes);
};

std::span<const FuzzTarget> fuzz_targets();

}  // namespace libdoctor
