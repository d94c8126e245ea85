#include "knowledge/libraries.h"

#include <array>

#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {
namespace {

constexpr auto usual_providers = std::to_array<UsualProvider>({
    {"libc", "", ""},
    {"libm", "m", ""},
    {"libdl", "${CMAKE_DL_LIBS}", ""},
    {"librt", "rt", ""},
    {"libpthread", "Threads::Threads", "Or compile and link with -pthread."},
    {"libstdc++", "", "Or link with g++ instead of gcc or ld, which adds libstdc++."},
    {"libgcc_s", "", ""},
    {"libatomic", "atomic", ""},
    {"libgfortran", "", "Or link with gfortran: it adds libgfortran by itself."},
    {"libgomp", "OpenMP::OpenMP_CXX", "Or link with -fopenmp, as the code was compiled."},
    {"libz", "ZLIB::ZLIB", ""},
    {"libcrypto", "OpenSSL::Crypto", ""},
    {"libssl", "OpenSSL::SSL", ""},
    {"libblas", "BLAS::BLAS", ""},
    {"liblapack", "LAPACK::LAPACK", ""},
    {"libfftw3", "", ""},
    {"libmkl_rt", "MKL::MKL", ""},
    {"libmpi", "MPI::MPI_C", "Or link with mpicc: it adds the MPI library by itself."},
    {"libcudart", "CUDA::cudart", ""},
    {"libcuda", "CUDA::cuda_driver", ""},
    {"libcublas", "CUDA::cublas", ""},
    {"libcublasLt", "CUDA::cublasLt", ""},
    {"libcufft", "CUDA::cufft", ""},
    {"libcurand", "CUDA::curand", ""},
    {"libcusolver", "CUDA::cusolver", ""},
    {"libcusparse", "CUDA::cusparse", ""},
    {"libnvrtc", "CUDA::nvrtc", ""},
});

constexpr std::string_view sanitizers = "lib?san libubsan libhwasan libclang_rt.*";
constexpr std::string_view interposers =
    "libc_malloc_debug libmemusage libfakeroot* libfaketime* libnvblas libeatmydata vgpreload_* libgp-*";
constexpr std::string_view parts_of_libc =
    "libc libm libpthread libdl librt libutil libresolv libmvec libanl ld ld64 ld-linux* ld-musl-* libc.musl-* "
    "libSystem.B libsystem_*";
constexpr std::string_view compiler_runtimes = "libstdc++ libgcc_s libc++ libc++abi libatomic";

struct Toolkit {
    std::string_view stems;
    std::string_view advice;
};

constexpr auto toolkits = std::to_array<Toolkit>({
    {"libcudart libcublas* libcufft* libcurand libcusolver* libcusparse* libcupti libnvrtc* libnvJitLink libnpp* "
     "libnvjpeg libcufile",
     "It comes with the CUDA toolkit of that major version, not with the driver, so --gpus does not bring it into a "
     "container. Use an nvidia/cuda runtime image, the toolkit's packages, or the nvidia-* wheels."},
    {"libcudnn* libnccl libnvinfer* libcutensor",
     "It is an NVIDIA library that comes with neither the driver nor the CUDA toolkit, but in a package or wheel of "
     "its own."},
    {"libmkl_* libiomp5 libimf libsvml libintlc",
     "It comes with Intel oneAPI. If that is installed, source its setvars.sh."},
});

constexpr auto drivers = std::to_array<Driver>({
    {"libcuda.so* libnvidia-* libnvcuvid.so* libnvoptix.so* libcudadebugger.so* libGLX_nvidia.so* libEGL_nvidia.so*",
     "the NVIDIA driver",
     "Install the NVIDIA driver, and check that nvidia-smi works. The CUDA toolkit does not contain it",
     "In a container, start it with the GPU (docker run --gpus all, or apptainer --nv) and never copy the file in"},
});

constexpr auto variables =
    std::to_array<std::string_view>({"CUDA_HOME", "CUDA_PATH", "CUDA_ROOT", "MKLROOT", "ONEAPI_ROOT", "ROCM_PATH",
                                     "CONDA_PREFIX", "VIRTUAL_ENV", "JAVA_HOME"});

constexpr auto homes = std::to_array<std::string_view>({"/usr/local/cuda*", "/usr/local/lib*", "/opt/*"});

}  // namespace

const UsualProvider* usual_provider(std::string_view library) {
    const auto* row = std::ranges::find(usual_providers, library_stem(library), &UsualProvider::stem);
    return row == usual_providers.end() ? nullptr : row;
}

bool is_qt_core(std::string_view library) { return matches_any(library, "libQt?Core.so* libQt?Core-*.so*"); }

bool is_sanitizer(std::string_view library) { return matches_any(library_stem(library), sanitizers); }
bool is_part_of_libc(std::string_view library) {
    static const std::vector<std::string_view> patterns = split_words(parts_of_libc);
    return matches_any(library_stem(library), patterns);
}
bool has_stable_interface(std::string_view library) {
    return matches_any(library_stem(library), "libz libbz2 liblzma liblz4 libexpat libiconv libcharset libuuid");
}
bool is_interposer(std::string_view library) {
    return is_sanitizer(library) || matches_any(library_stem(library), interposers);
}

bool is_system_runtime(std::string_view library) {
    return is_part_of_libc(library) || library.starts_with("/System/") ||
           matches_any(library_stem(library), compiler_runtimes);
}

bool is_left_to_system_by_conda(std::string_view library) {
    return is_part_of_libc(library) || driver_of(library) != nullptr ||
           matches_any(library_stem(library),
                       "libcrypt libnsl libX* libxcb* libICE libSM libGL* libEGL libOpenGL libbsd libmd libuuid");
}

std::string_view conda_runtime_package(std::string_view library) {
    constexpr auto packages =
        std::to_array<std::pair<std::string_view, std::string_view>>({{"libstdc++", "libstdcxx-ng"},
                                                                      {"libgcc_s", "libgcc-ng"},
                                                                      {"libgomp", "libgomp"},
                                                                      {"libgfortran", "libgfortran5"}});
    for (const auto& [stem, package] : packages)
        if (library_stem(library) == stem) return package;
    return {};
}

std::string_view toolkit_advice(std::string_view library) {
    for (const Toolkit& toolkit : toolkits)
        if (matches_any(library_stem(library), toolkit.stems)) return toolkit.advice;
    return {};
}

const Driver* driver_of(std::string_view library) {
    for (const Driver& driver : drivers)
        if (matches_any(base_name(library), driver.libraries)) return &driver;
    return nullptr;
}

std::vector<std::string> libraries_of_hardware(bool with_opengl) {
    constexpr std::string_view opengl =
        "libGL.so* libEGL.so* libGLX.so* libOpenGL.so* libGLdispatch.so* libGLESv*.so* libglapi.so* libgbm.so* "
        "libdrm.so* libvulkan.so*";
    std::vector<std::string_view> patterns = split_words(with_opengl ? opengl : "");
    for (const Driver& driver : drivers) append(patterns, split_words(driver.libraries));
    return {patterns.begin(), patterns.end()};
}

std::vector<std::string_view> libraries_that_glibc_opens_for(const Binary& binary) {
    constexpr auto rows = std::to_array<std::pair<std::string_view, std::string_view>>({
        {"pthread_exit pthread_cancel thrd_exit backtrace", "libgcc_s.so.1"},
        {"getpw* getgr* getaddrinfo getnameinfo gethostby* getservby* getprotoby*", "libnss_files.so.2"},
        {"getaddrinfo getnameinfo gethostby*", "libnss_dns.so.2"},
    });
    std::vector<std::string_view> libraries;
    for (const Reference& reference : binary.references())
        for (const auto& [functions, library] : rows)
            if (!reference.defined_here && matches_any(reference.name.text(), functions)) add_once(libraries, library);
    return libraries;
}

std::span<const std::string_view> toolkit_variables() { return variables; }
std::span<const std::string_view> toolkit_homes() { return homes; }

bool is_front_end(std::string_view library) {
    return matches_any(library_stem(library), "libGL libOpenGL libGLX libGLESv2 libGLESv1_CM");
}

}  // namespace libdoctor
