#pragma once

#include <cstdint>
#include <string_view>

namespace libdoctor {

/// FNV-1a: a checksum that is the same in every build and release, so that it can be stored.
inline uint64_t fnv1a(std::string_view bytes) {
    uint64_t hash = 0xcbf29ce484222325;
    for (const char c : bytes) hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001b3;
    return hash;
}

}  // namespace libdoctor
