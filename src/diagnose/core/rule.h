#pragma once

#include <array>
#include <stdexcept>
#include <string>
#include <string_view>

#include "loader/platform.h"

namespace libdoctor {

/// The platforms on which a rule applies.
struct Platforms {
    unsigned bits = 0;  ///< One for each PlatformId.

    constexpr bool has(const Platform& platform) const {
        return (bits >> static_cast<unsigned>(platform.id) & 1U) != 0;
    }
    constexpr Platforms operator|(Platforms other) const { return {bits | other.bits}; }
};

constexpr Platforms only_on(PlatformId id) { return {1U << static_cast<unsigned>(id)}; }

constexpr Platforms on_linux = only_on(PlatformId::linux);
constexpr Platforms on_macos = only_on(PlatformId::macos);
constexpr Platforms on_windows = only_on(PlatformId::windows);
constexpr Platforms on_android = only_on(PlatformId::android);
constexpr Platforms on_unix = on_linux | on_macos;
constexpr Platforms on_all = on_unix | on_windows | on_android;

/// One row of a family's table. The Case holds what the family looks at, and the drafts that it writes.
template <class Case>
struct Rule {
    std::string_view name;
    Platforms platforms;
    void (*apply)(Case&);
    bool (*only_if)(const Case&) = nullptr;
};

/// Goes down a table until the case is settled.
template <class Case, size_t Size>
void apply_rules(const std::array<Rule<Case>, Size>& rules, Case& the_case) {
    for (const Rule<Case>& rule : rules) {
        if (the_case.is_settled()) return;
        if (!rule.platforms.has(the_case.context.platform()) || (rule.only_if != nullptr && !rule.only_if(the_case)))
            continue;
        try {
            rule.apply(the_case);
        } catch (const std::logic_error& error) {
            throw std::logic_error("the rule " + std::string(rule.name) + " has a bug: " + error.what());
        }
    }
}

}  // namespace libdoctor
