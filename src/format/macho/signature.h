#pragma once

#include <span>

#include "format/macho/layout.h"

namespace libdoctor {

/// What a slice's code signature shows. Matching hashes say nothing of certificates or notarization.
struct MachoSignature {
    enum class State : uint8_t { missing, valid, stale, unchecked };

    State state = State::missing;
    bool is_ad_hoc = false;
    bool ignores_environment = false;  ///< The hardened runtime, without the entitlement that allows DYLD_*.
    bool validates_libraries = false;  ///< As a program, it loads only Apple's code and that of its own team.
    std::string team;
};

MachoSignature read_signature(const MachoLayout& layout);

/// Writes the page hashes of an ad hoc signature anew. `slice` is an edited copy of the layout's bytes, of the same
/// size. Throws Malformed.
void renew_page_hashes(const MachoLayout& layout, std::span<char> slice);

}  // namespace libdoctor
