#include "format/architecture.h"

#include <fmt/format.h>

namespace libdoctor {

std::string Architecture::name() const {
    const int bits = wide ? 64 : 32;
    const bool big = order == std::endian::big;
    if (format == BinaryFormat::mach_o && cpu == Cpu::aarch64) return is_refined ? "arm64e" : "arm64";
    if (format == BinaryFormat::mach_o && cpu == Cpu::x86_64) return is_refined ? "x86_64h" : "x86_64";
    if (format == BinaryFormat::pe && cpu == Cpu::x86_64) return "x64";
    if (format == BinaryFormat::pe && cpu == Cpu::i386) return "x86 (32-bit)";
    if (format == BinaryFormat::pe && cpu == Cpu::aarch64) return "ARM64";
    switch (cpu) {
        case Cpu::x86_64: return wide ? "x86-64" : "x32";
        case Cpu::i386: return "32-bit x86 (i386)";
        case Cpu::aarch64: return big ? "big-endian aarch64" : "aarch64 (64-bit ARM)";
        case Cpu::arm: return convention == soft_float ? "32-bit ARM (soft-float)" : "32-bit ARM";
        case Cpu::ppc: return "32-bit PowerPC";
        case Cpu::ppc64: return big ? "ppc64" : "ppc64le";
        case Cpu::s390: return wide ? "s390x" : "s390";
        case Cpu::sparc: return "32-bit SPARC";
        case Cpu::sparc64: return "sparc64";
        case Cpu::mips: return fmt::format("mips{}{}", wide ? "64" : "", big ? "" : "el");
        case Cpu::riscv: return fmt::format("riscv{}{}", bits, convention == soft_float ? " (soft-float)" : "");
        case Cpu::loongarch: return fmt::format("loongarch{}", bits);
        case Cpu::none: break;
    }
    return fmt::format("{}-bit processor type {}", bits, static_cast<unsigned>(cpu));
}

}  // namespace libdoctor
