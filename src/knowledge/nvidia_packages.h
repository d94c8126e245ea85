#pragma once

#include <string>
#include <string_view>

// The packages in which NVIDIA ships its libraries. Each answer is empty for any other library.
namespace libdoctor {

/// CUDA's major version as a soname such as libcudart.so.12 shows it, or a name such as cupy_cuda12x. Else 0.
unsigned long cuda_version_in(std::string_view name);

/// As a requirement for pip. With 0 for `cuda`, the soname must show it.
std::string nvidia_wheel(std::string_view soname, unsigned long cuda);
std::string nvidia_conda_package(std::string_view soname, unsigned long cuda);

}  // namespace libdoctor
