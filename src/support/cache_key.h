#pragma once

#include <cstdint>
#include <initializer_list>

namespace libdoctor {

/// Stands for a list of numbers as a key. With 64 bits, two lists of one run are not to be expected to share one.
class CacheKey {
public:
    CacheKey& add(uint64_t number) {
        for (const uint64_t factor : {0xff51afd7ed558ccdU, 0xc4ceb9fe1a85ec53U}) {
            value_ = (value_ ^ number) * factor;
            value_ ^= value_ >> 32U;
        }
        return *this;
    }

    uint64_t value() const { return value_; }

private:
    uint64_t value_ = 1;
};

}  // namespace libdoctor
