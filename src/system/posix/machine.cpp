#include "system/machine.h"

#include <sys/auxv.h>
#include <sys/resource.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <array>

#ifdef __x86_64__
#include <cpuid.h>
#include <pthread.h>
#include <sched.h>

#include <thread>
#endif

namespace libdoctor {
namespace {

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
    constexpr unsigned long at_rseq_feature_size = 27;
    constexpr unsigned long at_rseq_align = 28;
    Machine machine{.rseq_size = ::getauxval(at_rseq_feature_size),
                    .rseq_alignment = ::getauxval(at_rseq_align),
                    .user = ::getuid(),
                    .group = ::getgid()};
    utsname system{};
    ::uname(&system);
    machine.name = system.nodename;
    machine.processor = system.machine;
    machine.kernel = system.release;
    read_processor(machine);
    return machine;
}

std::string_view host_system() { return "Linux"; }

unsigned thread_count(unsigned jobs) {
    if (jobs != 0) return jobs;
    cpu_set_t allowed{};
    return ::sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? static_cast<unsigned>(CPU_COUNT(&allowed))
                                                                 : std::thread::hardware_concurrency();
}

void move_to_other_processor(std::jthread& thread) {
    cpu_set_t allowed{};
    ::sched_getaffinity(0, sizeof allowed, &allowed);
    cpu_set_t others = allowed;
    CPU_CLR(static_cast<size_t>(::sched_getcpu()), &others);
    if (::pthread_setaffinity_np(thread.native_handle(), sizeof others, &others) == 0)
        ::pthread_setaffinity_np(thread.native_handle(), sizeof allowed, &allowed);
}

uint64_t address_space_limit() {
    rlimit limit{RLIM_INFINITY, RLIM_INFINITY};
    ::getrlimit(RLIMIT_AS, &limit);
    return limit.rlim_cur;
}

Environment this_environment() {
    std::vector<std::string_view> assignments;
    for (char** entry = environ; *entry != nullptr; ++entry) assignments.emplace_back(*entry);
    return parse_environment(assignments);
}

}  // namespace libdoctor
