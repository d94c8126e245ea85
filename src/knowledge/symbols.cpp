#include "knowledge/symbols.h"

#include <algorithm>
#include <array>

#include "support/text.h"

namespace libdoctor {
namespace {

constexpr auto known_symbols = std::to_array<KnownSymbol>({
    {"__cudaRegister* __cudaUnregisterFatBinary __cudaPushCallConfiguration __cudaPopCallConfiguration "
     "cudaLaunchKernel cudaMalloc cudaFree",
     "libcudart", "Link it with -lcudart, or with nvcc, which adds that library."},
    {"GOMP_* omp_get_* omp_set_*", "libgomp", "Link it with -fopenmp, as its code was compiled."},
    {"_gfortran_*", "libgfortran", "Link it with gfortran, which adds that library."},
});

}  // namespace

const KnownSymbol* known_symbol(std::string_view name) {
    const auto* row =
        std::ranges::find_if(known_symbols, [&](const KnownSymbol& each) { return matches_any(name, each.patterns); });
    return row == known_symbols.end() ? nullptr : row;
}

}  // namespace libdoctor
