#include "knowledge/gpus.h"

#include <array>
#include <utility>

#include "support/text.h"

namespace libdoctor {
namespace {

/// Patterns for a model's words in lower case, each with a dot before and after it. The first row that fits counts.
constexpr auto gpu_models = std::to_array<std::pair<std::string_view, unsigned>>({
    {"*.b300.* *.gb300.*", 103},
    {"*.b100.* *.b200.* *.gb200.*", 100},
    {"*.gb10.* *.dgx.spark.*", 121},
    {"*.thor.* *.jetson.t?000.*", 110},
    {"*.rtx.pro.* *.rtx.6000d.* *.blackwell.*", 120},
    {"*.h100.* *.h200.* *.h800.* *.h20.* *.gh200.*", 90},
    {"*.ada.* *.rtx.3050.a.* *.l2.* *.l4.* *.l20.* *.l40.* *.l40s.*", 89},
    {"*.orin.*", 87},
    {"*.xavier.*", 72},
    {"*.a100.* *.a800.* *.ax800.* *.a30.*", 80},
    {"*.a2.* *.a10.* *.a10g.* *.a10m.* *.mx570.* *.a16.* *.a40.* *.rtx.a*.* *.a??00.* *.rtx.2050.*", 86},
    {"*.t4.* *.t4g.* *.quadro.rtx.* *.titan.rtx.* *.gtx.16?0.* *.t400.* *.t500.* *.t550.* *.mx450.* *.mx550.* *.t600.* "
     "*.t?000.* *.t1200.*",
     75},
    {"*.rtx.?000.*", 0},  // That name was used for several generations.
    {"*.rtx.50?0.* *.rtx.5090d.*", 120},
    {"*.rtx.40?0.* *.rtx.4090d.*", 89},
    {"*.rtx.30?0.* *.rtx.30?0ti.*", 86},
    {"*.rtx.20?0.*", 75},
    {"*.v100.* *.v100s.* *.titan.v.* *.gv100.*", 70},
    {"*.p4.* *.p40.* *.gtx.10?0.* *.titan.xp.* *.quadro.p*", 61},
    {"*.p100.* *.gp100.*", 60},
    {"*.m40.* *.m60.* *.gtx.9?0.*", 52},
    {"*.k80.*", 37},
});

constexpr auto first_cudas = std::to_array<std::pair<unsigned, std::string_view>>({{121, "12.9"},
                                                                                   {120, "12.8"},
                                                                                   {110, "13.0"},
                                                                                   {103, "12.9"},
                                                                                   {100, "12.8"},
                                                                                   {89, "11.8"},
                                                                                   {87, "11.4"},
                                                                                   {86, "11.1"},
                                                                                   {80, "11.0"}});

/// The release after each compiles for no older architecture than this.
constexpr auto last_cudas =
    std::to_array<std::pair<unsigned, std::string_view>>({{35, "10.2"}, {50, "11.8"}, {75, "12.9"}});

// From NVIDIA's "Minor Version Compatibility".
constexpr auto cuda_runtime_rows = std::to_array<CudaRuntime>({
    {13, 580, "cuMemGetDefaultMemPool"},
    {12, 525, "cuLibraryLoadData"},
    {11, 450, "cuCtxResetPersistingL2Cache"},
});

/// PTX needs the driver of the release that introduced it. From the release notes, up to CUDA 13.2.
constexpr auto ptx_drivers = std::to_array<std::pair<unsigned, unsigned>>(
    {{902, 595}, {901, 590}, {900, 580}, {808, 575}, {807, 570}, {806, 565}, {805, 555},
     {804, 550}, {803, 545}, {802, 535}, {801, 530}, {800, 525}, {708, 520}, {707, 515},
     {706, 510}, {705, 495}, {704, 470}, {703, 465}, {702, 460}, {701, 455}, {700, 450}});

constexpr auto known_open_rows = std::to_array<KnownOpen>({
    {"libcudnn.so.9", "libcudnn_graph.so", true},
    {"libcudnn.so.9", "libcudnn_ops.so"},
    {"libcudnn.so.9", "libcudnn_cnn.so"},
    {"libcudnn.so.9", "libcudnn_adv.so"},
    {"libcudnn_graph.so.9", "libcudnn_engines_precompiled.so"},
    {"libcudnn_graph.so.9", "libcudnn_engines_runtime_compiled.so"},
    {"libcudnn_graph.so.9", "libcudnn_heuristic.so"},
    {"libcudnn.so.8", "libcudnn_ops_infer.so", true},
    {"libcudnn.so.8", "libcudnn_ops_train.so"},
    {"libcudnn.so.8", "libcudnn_cnn_infer.so"},
    {"libcudnn.so.8", "libcudnn_cnn_train.so"},
    {"libcudnn.so.8", "libcudnn_adv_infer.so"},
    {"libcudnn.so.8", "libcudnn_adv_train.so"},
    {"libnvrtc.so.*", "libnvrtc-builtins.so", true, true},
});

/// ".rtx.4090." for "RTX 4090" and for "rtx4090".
std::string dotted_words(std::string_view model) {
    const std::string spaced = replace_all(replace_all(lowercase(model), "rtx", " rtx "), "gtx", " gtx ");
    std::string dotted = ".";
    for (const std::string_view word : split_words(spaced, " -_\t")) dotted.append(word).append(".");
    return dotted;
}

}  // namespace

unsigned gpu_architecture(std::string_view name) {
    constexpr unsigned long oldest = 30;
    std::string digits = replace_all(replace_all(replace_all(lowercase(name), "sm_", ""), "sm", ""), ".", "");
    if (digits.ends_with('a') || digits.ends_with('f')) digits.pop_back();
    if (!digits.empty() && digits.size() <= 3 && std::ranges::all_of(digits, is_digit))
        return leading_number(digits) >= oldest ? static_cast<unsigned>(leading_number(digits)) : 0;
    const std::string dotted = dotted_words(name);
    for (const auto& [patterns, architecture] : gpu_models)
        if (matches_any(dotted, patterns)) return architecture;
    return 0;
}

bool takes_newer_driver_library(std::string_view model) {
    return !matches_any(dotted_words(model), "*.geforce.* *.titan.* *.laptop.*");
}

std::string_view first_cuda_for(unsigned architecture) {
    for (const auto& [least, release] : first_cudas)
        if (architecture >= least) return release;
    return {};
}

std::string_view last_cuda_for(unsigned architecture) {
    for (const auto& [oldest_kept, release] : last_cudas)
        if (architecture < oldest_kept) return release;
    return {};
}

std::span<const CudaRuntime> cuda_runtimes() { return cuda_runtime_rows; }

unsigned least_driver_for_ptx(unsigned version) {
    if (version > ptx_drivers[0].first) return ptx_drivers[0].second + 1;
    for (const auto& [least, driver] : ptx_drivers)
        if (version >= least) return driver;
    return 0;
}

std::span<const KnownOpen> known_opens() { return known_open_rows; }

}  // namespace libdoctor
