#pragma once

#include <optional>
#include <vector>

#include "environment/packages/commands.h"
#include "libdoctor/report.h"

namespace libdoctor {

/// What a build has to fit. A part that is empty or 0 asks for nothing.
struct CudaTarget {
    std::vector<unsigned> architectures;
    unsigned long driver = 0;
    unsigned long cuda = 0;  ///< The major version.
};

/// Installs a build of PyTorch, JAX, TensorFlow, CuPy or ONNX Runtime that fits. Nothing if the package is no part of
/// these, or if no known build fits.
std::optional<Fix> framework_fix(const CommandSite& site, const InstalledPackage& package, const CudaTarget& target);

/// Another package of its environment that was built for one major version of CUDA. Null if there is none.
const InstalledPackage* package_that_sets_cuda(const InstalledPackage& package);

/// The major version of CUDA that a package's name or version shows, or 0.
unsigned long cuda_version_of(const InstalledPackage& package);

}  // namespace libdoctor
