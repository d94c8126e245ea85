#include "knowledge/families.h"

#include <array>

#include "support/text.h"

namespace libdoctor {
namespace {

constexpr auto runtime_family_rows = std::to_array<RuntimeFamily>({
    {.cause = Cause::openmp,
     .name = "OpenMP runtimes",
     .markers = "GOMP_parallel GOMP_parallel_start __kmpc_fork_call",
     .clashes_unbound = true,
     .harm =
         "Each starts its own threads, unaware of the other. Results can be wrong, and the program can hang or crash.",
     .advice = "Link everything to one of them. LLVM's and Intel's also work for code from GCC. With MKL and libgomp, "
               "use -lmkl_gnu_thread"},
    {.cause = Cause::blas,
     .name = "BLAS libraries",
     .markers = "dgemm_ cblas_dgemm",
     .harm = "If they differ in integer size or in threading, results are wrong without any message.",
     .advice = "Link everything to one of them (in CMake, set BLA_VENDOR)"},
    {.cause = Cause::mpi,
     .name = "MPI libraries",
     .markers = "PMPI_Init MPI_Init",
     .harm = "Their handles and constants differ, so calls fail or crash, or every rank believes that it is rank 0.",
     .advice = "Build everything with one MPI's compiler wrappers, and start it with the same MPI's mpirun"},
    {.cause = Cause::cxx_runtime,
     .name = "C++ runtimes",
     .markers = "__cxa_throw __gxx_personality_v0",
     .stems = "libstdc++* libc++* libcxxrt libsupc++",
     .harm = "An exception that is thrown by one and handled by the other can be lost, or end the program.",
     .advice = "Build everything with one -stdlib"},
});

constexpr auto mkl_layers = std::to_array<LayeredProduct::Layer>({
    {LayerKind::all_in_one, "single libraries", "libmkl_rt", ""},
    {LayerKind::interface, "interface layers", "libmkl_intel_*lp64 libmkl_gf_*lp64 libmkl_intel libmkl_gf",
     "They use the same names with different integer sizes or calling conventions. Answers are wrong without any "
     "message."},
    {LayerKind::threading, "threading layers", "libmkl_sequential libmkl_*_thread",
     "Calls may go to either threading library, and settings for one do not affect the other."},
    {LayerKind::core, "cores", "libmkl_core", ""},
});

constexpr auto products = std::to_array<LayeredProduct>({
    {Cause::mkl, "MKL", "libmkl_*", mkl_layers, "*fftw*", "-lmkl_rt", "-lmkl_intel_lp64 -lmkl_sequential -lmkl_core"},
});

constexpr auto stubbed_driver_rows = std::to_array<StubbedDriver>({
    {"libcuda.so.1", "libcudart libnccl libcublas libcublasLt libcufft libcurand libcusolver libcusparse libcudnn*"},
    {"libnvidia-ml.so.1", "libnccl"},
});

constexpr std::string_view replaceable =
    "_init _fini _end _edata _etext __bss_* _bss_* __end__ __data_start data_start _start main _IO_stdin_used "
    "__dso_handle "
    "__odr_asan* __gcov_* __llvm_profile_* __jit_debug_* _Zn* _Zd* xerbla_* cblas_xerbla lsame_ "
    "*_default_options malloc_conf _Unwind_* "
    // Type information, and the standard library's templates, which some compilers do not mark as weak.
    "_ZTI* _ZTS* _ZSt* _ZNSt* _ZNKSt* _ZZNSt* _ZTVSt* _ZTVNSt* _ZN9__gnu_cxx*";

}  // namespace

std::span<const RuntimeFamily> runtime_families() { return runtime_family_rows; }
std::span<const LayeredProduct> layered_products() { return products; }
std::span<const StubbedDriver> stubbed_drivers() { return stubbed_driver_rows; }
bool is_meant_to_be_replaced(std::string_view symbol) { return matches_any(symbol, replaceable); }

}  // namespace libdoctor
