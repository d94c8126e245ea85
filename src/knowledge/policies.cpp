#include "knowledge/policies.h"

#include <array>

#include <fmt/format.h>

#include "support/text.h"

namespace libdoctor {
namespace {

// The figures are those of auditwheel 6.8. In order: GLIBC, GLIBCXX, CXXABI, GCC, ZLIB, LIBATOMIC; - allows none.
struct Manylinux {
    unsigned long glibc;
    std::string_view x86;
    std::string_view arm;
};

constexpr auto manylinuxes = std::to_array<Manylinux>({
    {5, "2.5 3.4.8 1.3.1 4.2.0 - -", "- - - - - -"},
    {12, "2.12 3.4.13 1.3.3 4.3.0 1.2.2.4 -", "- - - - - -"},
    {17, "2.17 3.4.19 1.3.7 4.8.0 1.2.5.2 -", "2.18 3.4.19 1.3.7 4.7.0 1.2.5.2 1.0"},
    {24, "2.24 3.4.22 1.3.10 4.8.0 1.2.5.2 1.2", "2.24 3.4.22 1.3.10 4.7.0 1.2.5.2 1.2"},
    {26, "2.26 3.4.22 1.3.10 4.8.0 1.2.5.2 1.2", "2.26 3.4.24 1.3.11 7.0.0 1.2.5.2 1.2"},
    {27, "2.27 3.4.24 1.3.11 7.0.0 1.2.9 1.2", "2.27 3.4.24 1.3.11 7.0.0 1.2.9 1.2"},
    {28, "2.28 3.4.24 1.3.11 7.0.0 1.2.9 1.2", "2.28 3.4.24 1.3.11 7.0.0 1.2.9 1.2"},
    {31, "2.31 3.4.28 1.3.12 7.0.0 1.2.9 1.2", "2.31 3.4.28 1.3.12 7.0.0 1.2.9 1.2"},
    {34, "2.34 3.4.29 1.3.13 7.0.0 1.2.9 1.2", "2.34 3.4.29 1.3.13 11.0 1.2.9 1.2"},
    {35, "2.35 3.4.30 1.3.13 12.0.0 1.2.9 1.2", "2.35 3.4.30 1.3.13 11.0 1.2.9 1.2"},
    {36, "2.36 3.4.30 1.3.13 12.0.0 1.2.9 1.2", "2.36 3.4.30 1.3.13 11.0 1.2.9 1.2"},
    {37, "2.36 3.4.30 1.3.13 12.0.0 1.2.12 1.2", "2.36 3.4.30 1.3.13 11.0 1.2.12 1.2"},
    {38, "2.38 3.4.30 1.3.13 12.0.0 1.2.12 1.2", "2.38 3.4.30 1.3.13 11.0 1.2.12 1.2"},
    {39, "2.39 3.4.33 1.3.15 14.0.0 1.2.12 1.2", "2.39 3.4.33 1.3.15 14.0.0 1.2.12 1.2"},
    {40, "2.40 3.4.33 1.3.15 14.0.0 1.2.12 1.2", "2.40 3.4.33 1.3.15 14.0.0 1.2.12 1.2"},
    {41, "2.41 3.4.33 1.3.15 14.0.0 1.2.12 1.2", "2.41 3.4.33 1.3.15 14.0.0 1.2.12 1.2"},
});

constexpr std::array families{"GLIBC_", "GLIBCXX_", "CXXABI_", "GCC_", "ZLIB_", "LIBATOMIC_"};

constexpr std::string_view manylinux_libraries =
    "ld-linux* ld64.so.? libc.so.6 libm.so.6 libdl.so.2 librt.so.1 libpthread.so.0 libutil.so.1 libnsl.so.1 "
    "libanl.so.1 libresolv.so.2 "
    "libgcc_s.so.1 libstdc++.so.6 libatomic.so.1 libz.so.1 libGL.so.1 libX11.so.6 libXext.so.6 libXrender.so.1 "
    "libICE.so.6 libSM.so.6 "
    "libglib-2.0.so.0 libgobject-2.0.so.0 libgthread-2.0.so.0";

std::optional<Policy> manylinux(unsigned long glibc, Cpu cpu) {
    const auto* row = std::ranges::find(manylinuxes, glibc, &Manylinux::glibc);
    if (row == manylinuxes.end()) return std::nullopt;
    Policy policy{.name = fmt::format("manylinux_2_{}", glibc),
                  .libraries = std::string(manylinux_libraries),
                  .banned_symbols =
                      "zcalloc zcfree z_errmsg z_vstring _tr_* _dist_code _length_code ??flate_copyright inflate_fast "
                      "inflate_table gzflags"};
    const auto numbers = split_words(cpu == Cpu::aarch64 ? row->arm : row->x86);
    for (size_t i = 0; i < families.size(); ++i)
        policy.newest_versions.push_back(fmt::format("{}{}", families.at(i), numbers[i] == "-" ? "" : numbers[i]));
    if (glibc >= 12) policy.libraries += " libexpat.so.1";
    if (glibc >= 17) policy.other_versions += " CXXABI_TM_1";
    if (glibc >= 24) policy.libraries += " libmvec.so.1";
    if (glibc >= 24 && cpu != Cpu::aarch64) policy.other_versions += " CXXABI_FLOAT128";
    if (glibc >= 36) policy.other_versions += " GLIBC_ABI_DT_RELR";
    if (glibc <= 17) policy.banned_symbols += " __cxa_thread_atexit_impl __issignaling* pthread_?etattr_default_np";
    if (glibc < 34) policy.banned_symbols += " uncompress2";
    return policy;
}

}  // namespace

std::optional<Policy> find_policy(std::string_view name, Cpu cpu) {
    const auto parts = split(name, "_");
    if (parts[0] == "manylinux1") return manylinux(5, cpu);
    if (parts[0] == "manylinux2010") return manylinux(12, cpu);
    if (parts[0] == "manylinux2014") return manylinux(17, cpu);
    if (parts.size() < 3) return std::nullopt;
    if (parts[0] == "manylinux" && parts[1] == "2") return manylinux(leading_number(parts[2]), cpu);
    if (parts[0] == "musllinux" && parts[1] == "1" && (parts[2] == "1" || parts[2] == "2"))
        return Policy{.name = fmt::format("musllinux_1_{}", parts[2]),
                      .libraries = "libc.so libc.musl-*.so.1 ld-musl-* libz.so.1"};
    if (parts[0] != "macosx" || leading_number(parts[1]) < 10) return std::nullopt;
    // No arm64 Mac is older than 11.0, whatever a universal wheel's tag says.
    const std::string minimum = fmt::format("{}.{}", parts[1], parts[2]);
    return Policy{.name = fmt::format("macosx_{}_{}", parts[1], parts[2]),
                  .libraries = "/usr/lib/* /System/*",
                  .minimum_macos = cpu == Cpu::aarch64 && version_less(minimum, "11.0") ? "11.0" : minimum};
}

std::string policy_of_wheel(std::string_view file_name) {
    std::string strictest;
    if (!file_name.ends_with(".whl")) return strictest;
    for (const std::string_view tag : split_words(file_name.substr(file_name.rfind('-') + 1), "."))
        if (const auto policy = find_policy(tag, Cpu::x86_64);
            policy && (strictest.empty() || version_less(policy->name, strictest)))
            strictest = policy->name;
    return strictest;
}

}  // namespace libdoctor
