#include "knowledge/symbols.h"

#include <algorithm>
#include <array>

#include "support/text.h"

namespace libdoctor {
namespace {

// The owners were checked with nm on conda-forge's packages of 2026. Other sources are named on their rows.
constexpr auto known_symbols = std::to_array<KnownSymbol>({
    {"__cudaRegister* __cudaUnregisterFatBinary __cudaPushCallConfiguration __cudaPopCallConfiguration "
     "cudaLaunchKernel cudaMalloc cudaFree",
     "It belongs to libcudart. Link with -lcudart, or with nvcc, which adds that library.", true, "-lcudart"},
    {"GOMP_* omp_get_* omp_set_*", "It belongs to libgomp. Link with -fopenmp.", true, "-fopenmp"},
    {"_gfortran_*", "It belongs to libgfortran. Link with gfortran, which adds that library.", true, "-lgfortran"},
    {"__kmpc_*", "It belongs to the OpenMP runtime of LLVM or Intel. Link with the compiler's OpenMP option."},
    {"__atomic_*", "It belongs to libatomic. Link with -latomic.", false, "-latomic"},
    {"cblas_*", "It belongs to the C interface of BLAS, which libcblas, libopenblas and MKL provide."},
    {"__nvJitLink*", "It belongs to libnvJitLink, which must be at least as new as the other CUDA libraries."},
    {"_ZN2at* _ZNK2at* _ZN3c10* _ZNK3c10* _ZN5torch*",
     "It belongs to PyTorch, whose C++ interface changes with every release."},
    {"__asan_* __ubsan_* __tsan_*",
     "It belongs to a sanitizer's runtime. Link with the same -fsanitize option that the code was compiled with."},
    // The manual pages of these functions.
    {"shm_open shm_unlink mq_* aio_* timer_create timer_settime", "Before glibc 2.34 it was in librt.", false, "-lrt"},
    {"dlopen dlsym dlclose dlerror dladdr", "Before glibc 2.34 it was in libdl.", false, "-ldl"},
    {"pthread_create pthread_join sem_init sem_wait", "Before glibc 2.34 it was in libpthread.", false, "-pthread"},
    {"openpty forkpty", "Before glibc 2.34 it was in libutil.", false, "-lutil"},
    // Python 2.7's modsupport.h, stringobject.h, intobject.h and boolobject.h.
    {"Py_InitModule4* PyString_* PyInt_* _Py_ZeroStruct", "Only Python 2 has that symbol."},
    // github.com/pytorch/pytorch/issues/123097
    {"iJIT_*", "It is a profiler hook that MKL exported until release 2024.0.", false, "", "mkl", "<2024.1"},
    // OpenSSL's manual, OPENSSL_init_ssl(3).
    {"SSL_library_init SSL_load_error_strings OPENSSL_add_all_algorithms_* SSLv23_*method",
     "It was a function until OpenSSL 1.0.2, so the file was compiled for that release."},
});

}  // namespace

const KnownSymbol* known_symbol(std::string_view name) {
    const auto* row =
        std::ranges::find_if(known_symbols, [&](const KnownSymbol& each) { return matches_any(name, each.patterns); });
    return row == known_symbols.end() ? nullptr : row;
}

}  // namespace libdoctor
