#include "loader/glibc/hwcaps.h"

#include "loader/glibc/tunables.h"
#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {
namespace {

using Features = decltype(Machine::features);

constexpr std::array<std::string_view, 3> x86_level_features{
    "CMPXCHG16B LAHF64_SAHF64 POPCNT SSE3 SSSE3 SSE4_1 SSE4_2",
    "AVX AVX2 BMI1 BMI2 F16C FMA LZCNT MOVBE",
    "AVX512F AVX512BW AVX512CD AVX512DQ AVX512VL",
};

bool has_all(const Features& features, std::string_view names) {
    return std::ranges::all_of(split_words(names), [&](std::string_view name) { return features.contains(name); });
}

/// 1 for the baseline, 2 for x86-64-v2, and so on.
unsigned x86_level(const Features& features) {
    unsigned level = 1;
    while (level <= x86_level_features.size() && has_all(features, x86_level_features.at(level - 1))) ++level;
    return level;
}

/// Some features cannot be switched off. Without a way to save the wide registers, all that use them go.
Features without_masked(Features features, const std::vector<std::string_view>& changes, const GlibcFeatures& glibc) {
    for (const std::string_view change : changes)
        if (change.starts_with('-') && !matches_any(change, "-SSE3 -CMPXCHG16B -LAHF64_SAHF64 -F16C"))
            features.erase(std::string(change.substr(1)));
    const bool lacks_xsave =
        contains(changes, "-OSXSAVE") || (contains(changes, "-XSAVE") && contains(changes, "-XSAVEC"));
    if (lacks_xsave && !glibc.overlooks_masked_xsave)
        std::erase_if(features, [](const std::string& name) { return matches_any(name, "AVX* FMA F16C"); });
    return features;
}

/// Every subset of the names, kept in order, counting down in binary.
std::vector<std::string> legacy_subdirectories(const std::vector<std::string>& names) {
    std::vector<std::string> paths;
    for (size_t subset = (size_t{1} << names.size()) - 1; subset > 0; --subset) {
        std::string path;
        for (size_t i = 0; i < names.size(); ++i)
            if ((subset >> (names.size() - 1 - i) & 1U) != 0) path = join_path(path, names[i]);
        add_once(paths, path);
    }
    return paths;
}

}  // namespace

GlibcHwcaps::GlibcHwcaps(const Runtime& runtime, const Machine& machine, std::string_view tunables)
    : architecture_(runtime.architecture),
      features_(runtime.features),
      platform_(abi_of(runtime.architecture).at_platform) {
    std::vector<std::string> legacy_names;
    const Cpu cpu = runtime.architecture.cpu;
    if (cpu == Cpu::x86_64 || cpu == Cpu::i386) read_x86(machine, tunables, legacy_names);
    if (cpu == Cpu::aarch64 && machine.features.contains("atomics")) {
        legacy_names.emplace_back("atomics");
        legacy_bits_ |= 1U << 8U;
    }

    if (!runtime.features.has_hwcaps_folders) named_.clear();
    for (const std::string& name : named_) subdirectories_.push_back("glibc-hwcaps/" + name);
    if (runtime.features.drops_legacy_folders) return;
    if (!platform_.empty()) legacy_names.insert(legacy_names.begin(), platform_);
    legacy_names.insert(legacy_names.begin(), "tls");
    append(subdirectories_, legacy_subdirectories(legacy_names));
}

GlibcHwcaps::Key GlibcHwcaps::key_of(const Runtime& runtime, std::string_view tunables) {
    const auto features = std::bit_cast<std::array<char, sizeof(GlibcFeatures)>>(runtime.features);
    return {std::string(features.begin(), features.end()), abi_of(runtime.architecture).glibc_loader,
            runtime.architecture.name(), std::string(tunables)};
}

void GlibcHwcaps::read_x86(const Machine& machine, std::string_view tunables, std::vector<std::string>& legacy_names) {
    if (machine.processor == "x86_64") x86_levels_ = (1U << x86_level(machine.features)) - 1;
    if (architecture_.cpu == Cpu::i386) {
        legacy_names.emplace_back("sse2");
        legacy_bits_ |= 1U | uint64_t{1} << 49U;
        return;
    }

    // The tunable steers the search, but not the check of a file's stated level.
    const std::string_view masks =
        features_.masks_processor_features ? tunable(tunables, "glibc.cpu.hwcaps").value_or("") : "";
    const std::vector<std::string_view> changes = split_words(masks, ",");
    const Features usable = without_masked(machine.features, changes, features_);
    const auto is_of_baseline = [](std::string_view change) { return matches_any(change, "-CMOV -CX8 -SSE2"); };
    if (!features_.knows_x86_levels || std::ranges::none_of(changes, is_of_baseline))
        for (unsigned level = x86_level(usable); level > 1; --level)
            named_.push_back("x86-64-v" + std::to_string(level));

    if (!features_.names_processors) return;
    if (machine.is_intel && has_all(usable, "AVX2 FMA BMI1 BMI2 LZCNT MOVBE POPCNT")) {
        platform_ = "haswell";
        legacy_bits_ |= uint64_t{1} << 50U;
    }
    if (machine.is_intel && has_all(usable, "AVX512CD AVX512BW AVX512DQ AVX512VL")) {
        legacy_names.emplace_back("avx512_1");
        legacy_bits_ |= 4U;
    }
    legacy_names.emplace_back("x86_64");
    legacy_bits_ |= 2U;
}

bool GlibcHwcaps::has_legacy(uint64_t hwcaps) const {
    return hwcaps == 0 || (!features_.drops_legacy_cache_entries && (hwcaps & ~legacy_bits_) == 0);
}

const CacheEntry* GlibcHwcaps::choose(const std::vector<CacheEntry>& entries) const {
    const CacheEntry* best = nullptr;
    auto best_rank = named_.end();
    for (const CacheEntry& entry : entries) {
        if (entry.flags == 0 || entry.path.empty()) continue;
        if (!contains(abi_of(architecture_).cache_flags, entry.flags)) continue;
        if (!entry.in_subdirectory) {
            if (best != nullptr) break;
            if (has_legacy(entry.legacy_hwcaps)) return &entry;
            continue;
        }
        const auto rank = std::ranges::find(named_, entry.subdirectory);
        const bool level_is_met = entry.x86_level < 32 && (x86_levels_.value_or(1) >> entry.x86_level & 1U) != 0;
        if (level_is_met && rank < best_rank) {
            best = &entry;
            best_rank = rank;
        }
    }
    return best;
}

}  // namespace libdoctor
