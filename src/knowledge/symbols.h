#pragma once

#include <string_view>

namespace libdoctor {

/// A family of symbols whose owner can be told from the name alone.
struct KnownSymbol {
    std::string_view patterns;
    std::string_view library;
    std::string_view advice;
};

/// Null for a symbol that is in no row.
const KnownSymbol* known_symbol(std::string_view name);

}  // namespace libdoctor
