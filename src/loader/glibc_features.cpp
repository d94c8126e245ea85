#include "loader/glibc_features.h"

#include <array>
#include <climits>

#include "support/text.h"

namespace libdoctor {
namespace {

struct FeatureRow {
    bool GlibcFeatures::* feature;
    unsigned since;
    std::string_view brings;   ///< A string that comes with the feature.
    std::string_view removes;  ///< One that goes with it.
    unsigned last = UINT_MAX;
};

constexpr auto feature_rows = std::to_array<FeatureRow>({
    {&GlibcFeatures::leaves_sort_counters_dirty, 17, "", "", 17},
    {&GlibcFeatures::names_processors, 26, "haswell"},
    {&GlibcFeatures::knows_absolute_symbols, 28},
    {&GlibcFeatures::masks_processor_features, 29, "glibc.cpu.hwcaps"},
    {&GlibcFeatures::refuses_pie, 30, "position-independent executable"},
    {&GlibcFeatures::lets_symbols_move, 30, "", " not defined in file "},
    {&GlibcFeatures::opens_filters, 32, "optional_static_tls"},  // It has no string, and was backported with the next.
    {&GlibcFeatures::has_tls_tunables, 32, "optional_static_tls"},
    {&GlibcFeatures::has_hwcaps_folders, 33, "glibc-hwcaps"},
    {&GlibcFeatures::knows_x86_levels, 33, "ISA level is lower"},
    {&GlibcFeatures::has_dlopen_in_libc, 34},
    {&GlibcFeatures::takes_any_alignment, 35, "", "not properly aligned"},
    {&GlibcFeatures::sorts_depth_first, 35, "glibc.rtld.dynamic_sort"},
    {&GlibcFeatures::guards_protected_data, 35, "INDIRECT_EXTERN_ACCESS"},
    {&GlibcFeatures::knows_relr, 36, "GLIBC_ABI_DT_RELR"},
    {&GlibcFeatures::ignores_abi_note, 36, "", "kernel too old"},
    {&GlibcFeatures::drops_legacy_folders, 37},
    {&GlibcFeatures::passes_non_directories, 39},
    {&GlibcFeatures::overlooks_masked_xsave, 39, "", "", 39},
    {&GlibcFeatures::drops_legacy_cache_entries, 40},
    {&GlibcFeatures::takes_unversioned_library, 41, "", "_dl_name_match_p (version"},
    {&GlibcFeatures::has_rseq_in_tls, 41},
    {&GlibcFeatures::refuses_late_executable_stack, 41, "glibc.rtld.execstack"},
    {&GlibcFeatures::forces_executable_stack, 42, "as tunable requires"},
});

}  // namespace

GlibcFeatures glibc_features(unsigned release, std::string_view loader) {
    const auto holds = [&](std::string_view text) { return find_bytes(loader, text) != std::string_view::npos; };
    GlibcFeatures features;
    for (const FeatureRow& row : feature_rows)
        features.*row.feature = (release >= row.since && release <= row.last) ||
                                (!row.brings.empty() && holds(row.brings)) ||
                                (!row.removes.empty() && !holds(row.removes));
    return features;
}

}  // namespace libdoctor
