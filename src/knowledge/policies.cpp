#include "knowledge/policies.h"

#include <array>

#include <fmt/format.h>

#include "knowledge/distributions.h"
#include "knowledge/releases.h"
#include "support/text.h"

namespace libdoctor {
namespace {

// The figures are those of auditwheel 6.6. scripts/manylinux-table makes the file, and tells its form.
constexpr std::string_view manylinux_table =
#include "manylinux.inc"
    ;
constexpr unsigned long newest_listed_glibc = 41;

constexpr Architecture mac_intel{.cpu = Cpu::x86_64, .format = BinaryFormat::mach_o};
constexpr Architecture mac_arm{.cpu = Cpu::aarch64, .format = BinaryFormat::mach_o};

constexpr auto tag_processors = std::to_array<std::pair<std::string_view, Architecture>>({
    {"x86_64", {Cpu::x86_64}},
    {"i686", {Cpu::i386, false}},
    {"aarch64", {Cpu::aarch64}},
    {"armv7l", {Cpu::arm, false}},
    {"ppc64le", {Cpu::ppc64}},
    {"ppc64", {Cpu::ppc64, true, std::endian::big}},
    {"s390x", {Cpu::s390, true, std::endian::big}},
    {"riscv64", {Cpu::riscv}},
    {"loongarch64", {Cpu::loongarch}},
});

/// A processor without a tag gets x86-64's figures.
std::string_view tag_of(const Architecture& architecture) {
    for (const auto& [tag, each] : tag_processors)
        if (each.suits(architecture)) return tag;
    return "x86_64";
}

/// A tag between two policies gets the later one's figures, since it must run on that one's systems too.
unsigned long listed_policy_for(unsigned long glibc) {
    for (const unsigned long each : {5UL, 12UL, 17UL, 24UL, 26UL, 27UL, 28UL, 31UL, 34UL})
        if (glibc <= each) return each;
    return glibc;
}

/// Reads the rows of one kind of policy, up to the one that is named.
void take_rows(Policy& policy, std::string_view kind, const std::string& last, std::string_view processor) {
    for (const std::string_view row : split_words(manylinux_table, "\n")) {
        const std::vector<std::string_view> words = split_words(row);
        const std::string_view subject = words[1];
        const bool is_first_for_processor = subject == processor && policy.newest_versions.empty();
        if (!words[0].starts_with(kind) || (version_less(last, words[0]) && !is_first_for_processor)) continue;
        const std::string_view rest = row.substr(words[0].size() + subject.size() + 1);
        if (subject == "libraries") policy.libraries = fmt::format("ld-linux* ld64.so.? {}", rest);
        if (subject.starts_with("banned:")) policy.banned_symbols[std::string(subject.substr(7))] = rest;
        if (subject != processor) continue;
        policy.newest_versions.clear();
        policy.other_versions.clear();
        for (const std::string_view word : split_words(rest)) {
            if (const std::string_view tail = word.substr(word.find('_') + 1); tail.empty() || is_digit(tail[0]))
                policy.newest_versions.emplace_back(word);
            else
                policy.other_versions.append(" ").append(word);
        }
    }
    policy.banned_symbols[""] = "PyFPE_jbuf";
    policy.x86_level = 1;
}

Policy manylinux(unsigned long glibc, const Architecture& architecture) {
    Policy policy{.name = fmt::format("manylinux_2_{}", glibc), .libc = Libc::glibc};
    const unsigned long listed = listed_policy_for(glibc);
    take_rows(policy, "manylinux", fmt::format("manylinux_2_{}", listed), tag_of(architecture));
    if (glibc > newest_listed_glibc) {
        policy.newest_versions.clear();
        policy.other_versions = "*";
    }
    if (listed != glibc || glibc > newest_listed_glibc)
        policy.newest_versions.push_back(fmt::format("GLIBC_2.{}", glibc));
    return policy;
}

Policy musllinux(unsigned long minor) {
    Policy policy{.name = fmt::format("musllinux_1_{}", minor), .libc = Libc::musl};
    take_rows(policy, "musllinux", policy.name, "");
    policy.libraries += " libc.musl-*.so.1 ld-musl-*";
    return policy;
}

Policy macos(std::string_view major, std::string_view minor, Cpu cpu) {
    // No arm64 Mac is older than 11.0, whatever a universal wheel's tag says.
    const std::string minimum = fmt::format("{}.{}", major, minor);
    return {.name = fmt::format("macosx_{}_{}", major, minor),
            .libraries = "/usr/lib/* /System/*",
            .minimum_macos = cpu == Cpu::aarch64 && version_less(minimum, "11.0") ? "11.0" : minimum};
}

std::optional<Policy> distribution_policy(const std::string& name) {
    const auto all = known_distributions();
    const bool is_rebuild = matches_any(name, "centos-* rocky-* almalinux-*");
    const auto found =
        std::ranges::find(all, is_rebuild ? "rhel" + name.substr(name.find('-')) : name, &DistributionRelease::name);
    if (found == all.end()) return std::nullopt;
    // Alpine's libraries have no symbol versions.
    if (found->glibc == 0) return Policy{.name = name, .libc = Libc::musl, .is_distribution = true};
    const std::string glibcxx = fmt::format("GLIBCXX_3.4.{}", found->glibcxx);
    return Policy{
        .name = name,
        .libc = Libc::glibc,
        .newest_versions = {fmt::format("GLIBC_2.{}", found->glibc), glibcxx,
                            fmt::format("CXXABI_1.3.{}", found->cxxabi),
                            fmt::format("GCC_{}.99", first_gcc_with(glibcxx))},
        .other_versions = fmt::format("CXXABI_* GLIBCXX_* GCC_* {} {}", found->glibc >= 36 ? "GLIBC_ABI_DT_RELR" : "",
                                      found->glibc >= 42 ? "GLIBC_ABI_*" : ""),
        .is_distribution = true};
}

std::optional<Policy> policy_for_any_processor(std::string_view name, const Architecture& architecture) {
    const auto parts = split(name, "_");
    if (parts[0] == "manylinux1") return manylinux(5, architecture);
    if (parts[0] == "manylinux2010") return manylinux(12, architecture);
    if (parts[0] == "manylinux2014") return manylinux(17, architecture);
    if (parts.size() < 3 || parts[2].empty() || parts[2].size() > 2 || !std::ranges::all_of(parts[2], is_digit))
        return std::nullopt;
    const unsigned long number = leading_number(parts[2]);
    if (parts[0] == "manylinux" && parts[1] == "2" && number >= 5) return manylinux(number, architecture);
    if (parts[0] == "musllinux" && parts[1] == "1" && number >= 1) return musllinux(number);
    if (parts[0] == "macosx" && leading_number(parts[1]) >= 10) return macos(parts[1], parts[2], architecture.cpu);
    return std::nullopt;
}

}  // namespace

bool Policy::allows(std::string_view version) const {
    return std::ranges::all_of(newest_versions, [&](std::string_view newest) {
        const std::string_view family = newest.substr(0, newest.find_first_of("0123456789"));
        if (!lowercase(version).starts_with(lowercase(family))) return true;
        if (version.size() == family.size() || !is_digit(version[family.size()]))
            return matches_any(version, other_versions);
        return newest != family && !version_less(newest.substr(family.size()), version.substr(family.size()));
    });
}

std::optional<Policy> find_policy(std::string_view name, const Architecture& architecture) {
    const auto number = static_cast<unsigned>(leading_number(name.substr(name.find('-') + 1)));
    if (matches_any(name, "windows-7 windows-10"))
        return Policy{.name = std::string(name), .is_distribution = true, .windows = number};
    if (name == fmt::format("android-{}", number) && number > 0 && number < 100)
        return Policy{.name = std::string(name), .is_distribution = true, .android_level = number};
    if (has_part(name, "-")) return distribution_policy(lowercase(name));
    std::optional<Policy> policy = name.empty() ? std::nullopt : policy_for_any_processor(name, architecture);
    if (!policy) return policy;
    if (policy->libc) {
        for (const auto& [tag, each] : tag_processors)
            if (name.ends_with(tag)) policy->processors.push_back(each);
        return policy;
    }
    if (matches_any(name, "*_arm64 *_universal2")) policy->processors.push_back(mac_arm);
    if (matches_any(name, "*_x86_64 *_universal2 *_intel")) policy->processors.push_back(mac_intel);
    return policy;
}

std::string policy_of_wheel(std::string_view file_name) {
    std::string strictest;
    std::string strictest_name;
    if (!file_name.ends_with(".whl")) return strictest;
    const std::string_view tags = file_name.substr(file_name.rfind('-') + 1);
    for (const std::string_view tag : split_words(tags, ".")) {
        const std::optional<Policy> policy = find_policy(tag, {Cpu::x86_64});
        if (policy && (strictest.empty() || version_less(policy->name, strictest_name)))
            std::tie(strictest, strictest_name) = std::pair(tag, policy->name);
    }
    const bool is_for_both_macs = has_part(tags, "universal2") || (has_part(tags, "arm64") && has_part(tags, "x86_64"));
    return is_for_both_macs && !strictest.empty() ? strictest_name + "_universal2" : strictest;
}

std::string list_policies() {
    std::string text =
        "manylinux_2_N (N from 5), manylinux1, manylinux2010, manylinux2014\nmusllinux_1_1, musllinux_1_2\nmacosx_M_N, "
        "such as macosx_11_0\nwindows-7, windows-10\nandroid-N, such as android-24";
    std::string_view family;
    for (const DistributionRelease& each : known_distributions()) {
        text += std::exchange(family, each.family) == each.family ? ", " : "\n";
        text += each.name();
    }
    return text + "\ncentos-N, rocky-N and almalinux-N are other names for rhel-N\n";
}

}  // namespace libdoctor
