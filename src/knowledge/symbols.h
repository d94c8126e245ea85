#pragma once

#include <string_view>

namespace libdoctor {

/// A family of symbols whose owner can be told from the name alone.
struct KnownSymbol {
    std::string_view patterns;
    std::string_view story;           ///< Whose symbol it is, and why it goes missing.
    bool is_never_from_host = false;  ///< A plugin that uses it must link to its library.
    std::string_view link_flag;       ///< Set if the usual cause is that this was left out.
    std::string_view package;         ///< On PyPI and conda-forge, if another release of one is the fix.
    std::string_view versions;
};

/// Null for a symbol that is in no row.
const KnownSymbol* known_symbol(std::string_view name);

}  // namespace libdoctor
