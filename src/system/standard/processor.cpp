#include <array>

#include "system/machine.h"

#ifdef __x86_64__
#include <cpuid.h>
#endif

namespace libdoctor {

#ifdef __x86_64__
void read_processor(Machine& machine) {
    const auto add = [&](const char* feature, bool present) {
        if (present) machine.features.insert(feature);
    };
    // The builtin also asks whether the kernel saves the wide registers, as glibc does.
    machine.is_intel = __builtin_cpu_is("intel");
    add("POPCNT", __builtin_cpu_supports("popcnt"));
    add("SSE3", __builtin_cpu_supports("sse3"));
    add("SSSE3", __builtin_cpu_supports("ssse3"));
    add("SSE4_1", __builtin_cpu_supports("sse4.1"));
    add("SSE4_2", __builtin_cpu_supports("sse4.2"));
    add("AVX", __builtin_cpu_supports("avx"));
    add("AVX2", __builtin_cpu_supports("avx2"));
    add("BMI1", __builtin_cpu_supports("bmi"));
    add("BMI2", __builtin_cpu_supports("bmi2"));
    add("FMA", __builtin_cpu_supports("fma"));
    add("AVX512F", __builtin_cpu_supports("avx512f"));
    add("AVX512BW", __builtin_cpu_supports("avx512bw"));
    add("AVX512CD", __builtin_cpu_supports("avx512cd"));
    add("AVX512DQ", __builtin_cpu_supports("avx512dq"));
    add("AVX512VL", __builtin_cpu_supports("avx512vl"));

    const auto features_in_leaf = [](unsigned leaf) {
        std::array<unsigned, 4> registers{};
        __get_cpuid(leaf, registers.data(), &registers[1], &registers[2], &registers[3]);
        return registers[2];
    };
    const unsigned basic = features_in_leaf(1);
    const unsigned extended = features_in_leaf(0x80000001);
    add("CMPXCHG16B", (basic & bit_CMPXCHG16B) != 0);
    add("MOVBE", (basic & bit_MOVBE) != 0);
    add("F16C", (basic & bit_F16C) != 0);
    add("LAHF64_SAHF64", (extended & bit_LAHF_LM) != 0);
    add("LZCNT", (extended & bit_LZCNT) != 0);
}
#else
void read_processor(Machine& /*machine*/) {}
#endif

}  // namespace libdoctor
