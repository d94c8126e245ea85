#pragma once

#include <cstdint>

namespace libdoctor {

inline uint64_t round_up(uint64_t value, uint64_t alignment) { return (value + alignment - 1) / alignment * alignment; }

}  // namespace libdoctor
