#include "knowledge/frameworks.h"

#include <array>

#include "support/text.h"

namespace libdoctor {
namespace {

constexpr auto known_frameworks = std::to_array<Framework>({
    {"PyTorch", "torch pytorch libtorch torchvision torchaudio", "", "2.14"},
    {"JAX", "jaxlib jax jax-cuda*", "jax-cuda12-plugin jax-cuda12-pjrt jax-cuda13-plugin jax-cuda13-pjrt", ""},
    {"CuPy", "cupy cupy-cuda* cupy-core", "cupy cupy-cuda11x cupy-cuda12x cupy-cuda13x", ""},
    {"ONNX Runtime", "onnxruntime-gpu onnxruntime", "onnxruntime", ""},
    {"TensorFlow", "tensorflow tensorflow-cpu tensorflow-base", "tensorflow-cpu", ""},
});

// As of December 2026.
constexpr auto build_rows = std::to_array<FrameworkBuild>({
    // PyTorch's RELEASE.md, "Release Compatibility Matrix", and PYTORCH_RELEASES_CODE_CC in torch/cuda/__init__.py.
    {"PyTorch", "13.0", 75, 121, "torch", "2.9", ""},
    {"PyTorch", "12.8", 75, 121, "torch", "2.7", "2.11"},
    {"PyTorch", "12.6", 50, 90, "torch", "2.6", ""},
    {"PyTorch", "12.4", 50, 90, "torch", "2.4", "2.6"},
    {"PyTorch", "12.1", 50, 90, "torch", "2.1", "2.5"},
    {"PyTorch", "11.8", 50, 90, "torch", "2.0", "2.7"},
    // docs.jax.dev, "Installation".
    {"JAX", "13", 75, 121, "jax[cuda13]", "0.7.2", ""},
    {"JAX", "12", 52, 121, "jax[cuda12]", "0.6", ""},
    {"JAX", "12", 52, 90, "jax[cuda12]", "0.4.26", "0.5"},
    // docs.cupy.dev, "Installation".
    {"CuPy", "13", 75, 121, "cupy-cuda13x", "13.6", ""},
    {"CuPy", "12", 50, 121, "cupy-cuda12x", "13.4", ""},
    {"CuPy", "11", 35, 90, "cupy-cuda11x", "11.0", "13.6"},
    // onnxruntime.ai, "CUDA Execution Provider", and github.com/microsoft/onnxruntime/issues/29500.
    {"ONNX Runtime", "13", 75, 121, "onnxruntime-gpu", "1.27", ""},
    {"ONNX Runtime", "12", 60, 90, "onnxruntime-gpu", "1.19", "1.26"},
    {"ONNX Runtime", "11", 60, 90, "onnxruntime-gpu", "1.15", "1.18"},
    // tensorflow.org, "Tested build configurations".
    {"TensorFlow", "12", 60, 90, "tensorflow[and-cuda]", "2.15", ""},
    {"TensorFlow", "11", 50, 90, "tensorflow[and-cuda]", "2.14", "2.14"},
});

}  // namespace

const Framework* framework_of(std::string_view package) {
    const auto* row = std::ranges::find_if(known_frameworks,
                                           [&](const Framework& each) { return matches_any(package, each.packages); });
    return row == known_frameworks.end() ? nullptr : row;
}

std::span<const FrameworkBuild> framework_builds() { return build_rows; }

}  // namespace libdoctor
