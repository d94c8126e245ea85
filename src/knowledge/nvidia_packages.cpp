#include "knowledge/nvidia_packages.h"

#include <array>

#include <fmt/format.h>

#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {
namespace {

struct NvidiaPackage {
    std::string_view stems;
    std::string_view wheel;
    std::string_view conda;
    bool is_of_toolkit = true;  ///< From CUDA 13 on, the toolkit's wheels have no -cuNN in their names.
    int cuda_offset = -1;       ///< CUDA's major version minus that of the soname. -1 where the soname does not tell.
    unsigned long first_wheel = 11;  ///< The first major version of CUDA that it has a wheel for.
};

// From NVIDIA's packages on PyPI and conda-forge, up to CUDA 13.2.
constexpr auto nvidia_packages = std::to_array<NvidiaPackage>({
    {"libcudart", "nvidia-cuda-runtime", "cuda-cudart", true, 0},
    {"libcublas libcublasLt", "nvidia-cublas", "libcublas", true, 0},
    {"libnvrtc", "nvidia-cuda-nvrtc", "cuda-nvrtc", true, 0},
    {"libcupti", "nvidia-cuda-cupti", "cuda-cupti", true, 0},
    {"libnvJitLink", "nvidia-nvjitlink", "libnvjitlink", true, 0, 12},
    {"libnvjpeg", "nvidia-nvjpeg", "libnvjpeg", true, 0},
    {"libnpp*", "nvidia-npp", "libnpp", true, 0},
    {"libcufft libcufftw", "nvidia-cufft", "libcufft", true, 1},
    {"libcurand", "nvidia-curand", "libcurand"},
    {"libcusolver libcusolverMg", "nvidia-cusolver", "libcusolver"},
    {"libcusparse", "nvidia-cusparse", "libcusparse"},
    {"libcufile", "nvidia-cufile", "libcufile", true, -1, 12},
    {"libnvToolsExt", "nvidia-nvtx", "cuda-nvtx"},
    {"libcudnn*", "nvidia-cudnn", "cudnn", false},
    {"libnccl", "nvidia-nccl", "nccl", false},
    {"libcusparseLt", "nvidia-cusparselt", "cusparselt", false, -1, 12},
    {"libcutensor libcutensorMg", "cutensor", "cutensor", false},
    {"libnvshmem_host", "nvidia-nvshmem", "libnvshmem3", false, -1, 12},
    {"libcudss", "nvidia-cudss", "libcudss", false, -1, 12},
});

const NvidiaPackage* nvidia_package_of(std::string_view soname) {
    const auto* row = std::ranges::find_if(nvidia_packages,
                                           [&](auto& each) { return matches_any(library_stem(soname), each.stems); });
    return row == nvidia_packages.end() || !has_part(soname, ".so.") || is_bundled_name(soname) ? nullptr : row;
}

unsigned long major_of(std::string_view soname) { return leading_number(soname.substr(soname.rfind(".so.") + 4)); }

}  // namespace

unsigned long cuda_version_in(std::string_view name) {
    if (const NvidiaPackage* row = nvidia_package_of(name))
        return row->cuda_offset < 0 ? 0 : major_of(name) + static_cast<unsigned long>(row->cuda_offset);
    for (const std::string_view mark : {"cuda1", "+cu1", "_cu1", "-cu1"})
        if (const size_t at = name.find(mark); at != std::string_view::npos)
            return leading_number(name.substr(at + mark.size() - 1, 2));
    return 0;
}

std::string nvidia_wheel(std::string_view soname, unsigned long cuda) {
    constexpr unsigned long first_without_suffix = 13;
    const NvidiaPackage* row = nvidia_package_of(soname);
    if (row != nullptr && row->cuda_offset >= 0) cuda = cuda_version_in(soname);
    if (row == nullptr || cuda < row->first_wheel) return {};
    const std::string suffix = row->is_of_toolkit && cuda >= first_without_suffix ? "" : fmt::format("-cu{}", cuda);
    // The soname's number is the package's own major version.
    const bool is_pinned = row->is_of_toolkit ? suffix.empty() && row->conda != "libcufile" : major_of(soname) > 0;
    return fmt::format("{}{}{}", row->wheel, suffix, is_pinned ? fmt::format("=={}.*", major_of(soname)) : "");
}

std::string nvidia_conda_package(std::string_view soname, unsigned long cuda) {
    constexpr unsigned long first_split = 12;
    const NvidiaPackage* row = nvidia_package_of(soname);
    if (row == nullptr) return {};
    if (row->is_of_toolkit && cuda != 0 && cuda < first_split) return fmt::format("cudatoolkit={}", cuda);
    const bool is_bound = row->is_of_toolkit ? cuda == 0 && matches(row->conda, "libcus*") : major_of(soname) > 0;
    return is_bound ? fmt::format("{}={}", row->conda, major_of(soname)) : std::string(row->conda);
}

}  // namespace libdoctor
