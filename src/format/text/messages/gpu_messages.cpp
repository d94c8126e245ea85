#include <array>

#include "format/text/messages/tables.h"

namespace libdoctor {
namespace {

constexpr auto messages_of_gpus = std::to_array<KnownMessage>({
    {.host = "CUDA",
     .words = "no kernel image is available|cudaErrorNoKernelImageForDevice|CUDA_ERROR_NO_BINARY_FOR_GPU|is not "
              "compatible with the current PyTorch installation|CUBLAS_STATUS_ARCH_MISMATCH|CUDNN_STATUS_ARCH_MISMATCH",
     .code = Code::gpu_mismatch,
     .cause = Cause::no_kernel_image,
     .meaning = "A library or program has no code that runs on that GPU",
     .fix_kind = FixKind::rebuild,
     .fix = "Install a build for that GPU, or compile with its compute capability in -gencode, "
            "CMAKE_CUDA_ARCHITECTURES or TORCH_CUDA_ARCH_LIST"},
    {.host = "CUDA",
     .words = "PTX JIT compilation was disabled|cudaErrorJitCompilationDisabled|CUDA_ERROR_JIT_COMPILATION_DISABLED",
     .code = Code::gpu_mismatch,
     .cause = Cause::no_kernel_image,
     .meaning = "There is only PTX for that GPU, and the driver may not compile it",
     .fix_kind = FixKind::environment,
     .fix = "Unset CUDA_DISABLE_PTX_JIT"},
    {.host = "CUDA",
     .words = "driver version is insufficient for CUDA|cudaErrorInsufficientDriver|NVIDIA driver on your system is too "
              "old|unsatisfied condition: cuda>=",
     .code = Code::gpu_mismatch,
     .cause = Cause::driver_too_old,
     .meaning = "The NVIDIA driver is older than this release of CUDA needs, or its libcuda.so.1 was not found",
     .fix_kind = FixKind::install,
     .fix = "Upgrade the driver, or install the software for an older CUDA. A container needs --gpus all"},
    {.host = "CUDA",
     .words = "PTX was compiled with an unsupported "
              "toolchain|cudaErrorUnsupportedPtxVersion|CUDA_ERROR_UNSUPPORTED_PTX_VERSION",
     .code = Code::gpu_mismatch,
     .cause = Cause::ptx_too_new,
     .meaning = "There is only PTX for that GPU, from a newer CUDA than the driver can compile",
     .fix_kind = FixKind::install,
     .fix = "Upgrade the driver, or build machine code for that GPU"},
    {.host = "CUDA",
     .words =
         "unsupported display driver / cuda driver "
         "combination|cudaErrorSystemDriverMismatch|CUDA_ERROR_SYSTEM_DRIVER_MISMATCH|forward compatibility was "
         "attempted on non supported "
         "HW|cudaErrorCompatNotSupportedOnDevice|CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE|Driver/library version "
         "mismatch|driver/library version mismatch|NVML_ERROR_LIB_RM_VERSION_MISMATCH|NVMLError_LibRmVersionMismatch",
     .code = Code::gpu_mismatch,
     .cause = Cause::driver_mismatch,
     .meaning = "The driver's library and its kernel module are from different releases",
     .fix_kind = FixKind::command,
     .fix = "If the driver was upgraded, reboot. Otherwise take the toolkit's compat folder off the search path"},
    {.host = "CUDA",
     .words =
         "no CUDA-capable device is detected|cudaErrorNoDevice|CUDA_ERROR_NO_DEVICE|No CUDA GPUs are available|Found "
         "no NVIDIA driver on your system|couldn't communicate with the NVIDIA driver|NVML: Driver Not "
         "Loaded|NVMLError_DriverNotLoaded|Failed to initialize NVML: Unknown Error|NVML: GPU access blocked",
     .code = Code::gpu_mismatch,
     .cause = Cause::no_device,
     .meaning = "The process could not reach a GPU",
     .fix_kind = FixKind::command,
     .fix = "Check that nvidia-smi works on the host, that a container has --gpus all, and what CUDA_VISIBLE_DEVICES "
            "is set to"},
    {.host = "CUDA",
     .words = "CUDA driver is a stub library|cudaErrorStubLibrary|CUDA_ERROR_STUB_LIBRARY",
     .code = Code::stub_library,
     .cause = Cause::cuda,
     .meaning = "The toolkit's stub, which is only for linking, was loaded instead of the driver",
     .fix_kind = FixKind::environment,
     .fix = "Take the stubs folder out of LD_LIBRARY_PATH, and out of any RUNPATH"},
    {.host = "CUDA",
     .words = "NVML Shared Library Not Found|NVMLError_LibraryNotFound|couldn't find libnvidia-ml.so",
     .code = Code::library_not_found,
     .cause = Cause::driver,
     .meaning = "libnvidia-ml.so.1, which comes with the NVIDIA driver, was not found",
     .fix_kind = FixKind::install,
     .fix = "Install the NVIDIA driver. In a container, start it with --gpus all"},
    {.host = "cuDNN",
     .words = "Unable to load any of {libcudnn",
     .code = Code::library_not_found,
     .cause = Cause::unknown,
     .meaning = "cuDNN opens its parts by name, and did not find this one",
     .fix_kind = FixKind::install,
     .fix = "Install all of cuDNN from one release, and put its folder on the search path",
     .name = &LoggedFailure::library,
     .before_name = ", "},
    {.host = "cuDNN",
     .words = "CUDNN_STATUS_SUBLIBRARY_LOADING_FAILED",
     .code = Code::library_not_found,
     .cause = Cause::unknown,
     .meaning = "cuDNN could not open one of its parts, or a library that one of them needs",
     .fix_kind = FixKind::install,
     .fix = "Install all of cuDNN from one release, and put its folder on the search path"},
    {.host = "cuDNN",
     .words = "CUDNN_STATUS_SUBLIBRARY_VERSION_MISMATCH|CUDNN_STATUS_VERSION_MISMATCH|cuDNN version "
              "incompatibility|Loaded runtime CuDNN library",
     .code = Code::duplicate_library,
     .cause = Cause::two_versions,
     .meaning = "The cuDNN that was loaded, or a part of it, is from another release than the software needs",
     .fix_kind = FixKind::environment,
     .fix = "Keep other copies of cuDNN off LD_LIBRARY_PATH"},
    {.host = "NVRTC",
     .words = "failed to open libnvrtc-builtins",
     .code = Code::library_not_found,
     .cause = Cause::unknown,
     .meaning = "NVRTC opens its builtins by name, and did not find those of its own release",
     .fix_kind = FixKind::install,
     .fix = "Install all of NVRTC from one release, and put its folder on the search path",
     .name = &LoggedFailure::library,
     .before_name = "failed to open "},
    {.host = "PyTorch",
     .words = "Torch not compiled with CUDA enabled",
     .code = Code::gpu_mismatch,
     .cause = Cause::cpu_only,
     .meaning = "This PyTorch was built without CUDA",
     .fix_kind = FixKind::install,
     .fix = "Install a CUDA build of PyTorch in its place"},
    {.host = "ROCm",
     .words = "hipErrorNoBinaryForGpu|HIP error: invalid device function|rocBLAS error: Cannot read",
     .code = Code::gpu_mismatch,
     .cause = Cause::no_kernel_image,
     .meaning = "A ROCm library has no code for that AMD GPU",
     .fix_kind = FixKind::install,
     .fix = "Install a build for the gfx name that rocminfo shows. For a close relative of a supported GPU, "
            "HSA_OVERRIDE_GFX_VERSION may work"},
    {.host = "ROCm",
     .words = "No HIP GPUs are available|hipErrorNoDevice|no ROCm-capable device is detected|Unable to open /dev/kfd",
     .code = Code::gpu_mismatch,
     .cause = Cause::no_device,
     .meaning = "The process could not reach an AMD GPU",
     .fix_kind = FixKind::command,
     .fix = "Check that the user is in the groups render and video, and that a container has /dev/kfd and /dev/dri"},
});

}  // namespace

std::span<const KnownMessage> gpu_messages() { return messages_of_gpus; }

}  // namespace libdoctor
