#include "system/machine.h"

#include <sys/auxv.h>
#include <sys/utsname.h>
#include <unistd.h>

#ifdef __x86_64__
#include <cpuid.h>
#endif

namespace libdoctor {
namespace {

#ifdef __x86_64__
void read_processor(Machine& machine) {
    const auto add = [&](const char* feature, bool present) {
        if (present) machine.features.insert(feature);
    };
    // The builtin also asks whether the kernel saves the wide registers, as glibc does.
    machine.is_intel = __builtin_cpu_is("intel") != 0;
    add("POPCNT", __builtin_cpu_supports("popcnt") != 0);
    add("SSE3", __builtin_cpu_supports("sse3") != 0);
    add("SSSE3", __builtin_cpu_supports("ssse3") != 0);
    add("SSE4_1", __builtin_cpu_supports("sse4.1") != 0);
    add("SSE4_2", __builtin_cpu_supports("sse4.2") != 0);
    add("AVX", __builtin_cpu_supports("avx") != 0);
    add("AVX2", __builtin_cpu_supports("avx2") != 0);
    add("BMI1", __builtin_cpu_supports("bmi") != 0);
    add("BMI2", __builtin_cpu_supports("bmi2") != 0);
    add("FMA", __builtin_cpu_supports("fma") != 0);
    add("AVX512F", __builtin_cpu_supports("avx512f") != 0);
    add("AVX512BW", __builtin_cpu_supports("avx512bw") != 0);
    add("AVX512CD", __builtin_cpu_supports("avx512cd") != 0);
    add("AVX512DQ", __builtin_cpu_supports("avx512dq") != 0);
    add("AVX512VL", __builtin_cpu_supports("avx512vl") != 0);

    unsigned unused = 0;
    unsigned basic = 0;
    unsigned extended = 0;
    __cpuid(1, unused, unused, basic, unused);
    __cpuid(0x80000001, unused, unused, extended, unused);
    add("CMPXCHG16B", (basic & bit_CMPXCHG16B) != 0);
    add("MOVBE", (basic & bit_MOVBE) != 0);
    add("F16C", (basic & bit_F16C) != 0);
    add("LAHF64_SAHF64", (extended & bit_LAHF_LM) != 0);
    add("LZCNT", (extended & bit_LZCNT) != 0);
}
#elif defined(__aarch64__)
void read_processor(Machine& machine) {
    constexpr unsigned long atomics = 1UL << 8U;
    if ((::getauxval(AT_HWCAP) & atomics) != 0) machine.features.insert("atomics");
}
#else
void read_processor(Machine&) {}
#endif

}  // namespace

Machine this_machine() {
    Machine machine{.page_size = ::getauxval(AT_PAGESZ), .user = ::getuid(), .group = ::getgid()};
    utsname system{};
    if (::uname(&system) == 0) machine.processor = system.machine;
    read_processor(machine);
    return machine;
}

Environment this_environment() {
    Environment environment;
    for (char** entry = environ; *entry != nullptr; ++entry) {
        const std::string_view text = *entry;
        const size_t equals = text.find('=');
        if (equals != std::string_view::npos)
            environment[std::string(text.substr(0, equals))] = text.substr(equals + 1);
    }
    return environment;
}

std::string_view value_of(const Environment& environment, std::string_view variable) {
    const auto found = environment.find(variable);
    return found == environment.end() ? std::string_view() : found->second;
}

}  // namespace libdoctor
