#pragma once

#include <bit>
#include <cstdint>
#include <string>

#include "format/binary_format.h"

namespace libdoctor {

/// Processor families, by their ELF numbers. Any other number may occur.
enum class Cpu : uint16_t {
    none = 0,
    sparc = 2,
    i386 = 3,
    mips = 8,
    ppc = 20,
    ppc64 = 21,
    s390 = 22,
    arm = 40,
    sparc64 = 43,
    x86_64 = 62,
    aarch64 = 183,
    riscv = 243,
    loongarch = 258,
};

struct Architecture {
    Cpu cpu = Cpu::none;
    bool wide = true;  ///< 64 bits rather than 32.
    std::endian order = std::endian::little;
    uint8_t convention = 0;  ///< Parts calling conventions that cannot be mixed. 0 means unstated.
    BinaryFormat format = BinaryFormat::elf;
    bool is_refined = false;  ///< Apple's arm64e or x86_64h.

    bool operator==(const Architecture&) const = default;
    /// Whether code for the two can share a process.
    bool suits(const Architecture& other) const {
        return cpu == other.cpu && format == other.format && wide == other.wide && order == other.order &&
               (convention == other.convention || convention == 0 || other.convention == 0);
    }

    /// Such as "x86-64" or "32-bit ARM (hard-float)".
    std::string name() const;
};

constexpr uint8_t soft_float = 1;
constexpr uint8_t hard_float = 3;

}  // namespace libdoctor
