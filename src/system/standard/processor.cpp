
#include "system/machine.h"

#ifdef __x86_64__
#include <cpuid.h>
#endif

namespace libdoctor {

#ifdef __x86_64__
void read_processor(Machine& machine) {
    struct Leaf {
        unsigned eax = 0;
        unsigned ebx = 0;
        unsigned ecx = 0;
        unsigned edx = 0;
    };
    const auto ask = [](unsigned number) {
        Leaf leaf;
        __get_cpuid_count(number, 0, &leaf.eax, &leaf.ebx, &leaf.ecx, &leaf.edx);
        return leaf;
    };
    const unsigned basic = ask(1).ecx;
    const unsigned newer = ask(7).ebx;
    const unsigned extended = ask(0x80000001).ecx;
    // As for glibc, a wide register counts only if the kernel saves it.
    unsigned saved = 0;  // NOLINT(misc-const-correctness): the instruction writes it.
    if ((basic & bit_OSXSAVE) != 0) __asm__("xgetbv" : "=a"(saved) : "c"(0) : "edx");
    const unsigned avx = (saved & 0x06U) == 0x06U ? ~0U : 0;
    const unsigned avx512 = (saved & 0xe6U) == 0xe6U ? ~0U : 0;

    machine.is_intel = ask(0).ebx == signature_INTEL_ebx;
    const auto add = [&](const char* feature, unsigned bits, unsigned bit) {
        if ((bits & bit) != 0) machine.features.insert(feature);
    };
    add("POPCNT", basic, bit_POPCNT);
    add("SSE3", basic, bit_SSE3);
    add("SSSE3", basic, bit_SSSE3);
    add("SSE4_1", basic, bit_SSE4_1);
    add("SSE4_2", basic, bit_SSE4_2);
    add("CMPXCHG16B", basic, bit_CMPXCHG16B);
    add("MOVBE", basic, bit_MOVBE);
    add("F16C", basic & avx, bit_F16C);
    add("AVX", basic & avx, bit_AVX);
    add("FMA", basic & avx, bit_FMA);
    add("AVX2", newer & avx, bit_AVX2);
    add("BMI1", newer, bit_BMI);
    add("BMI2", newer, bit_BMI2);
    add("AVX512F", newer & avx512, bit_AVX512F);
    add("AVX512BW", newer & avx512, bit_AVX512BW);
    add("AVX512CD", newer & avx512, bit_AVX512CD);
    add("AVX512DQ", newer & avx512, bit_AVX512DQ);
    add("AVX512VL", newer & avx512, bit_AVX512VL);
    add("LAHF64_SAHF64", extended, bit_LAHF_LM);
    add("LZCNT", extended, bit_LZCNT);
}
#else
void read_processor(Machine& /*machine*/) {}
#endif

}  // namespace libdoctor
