#include <array>

#include <fmt/format.h>

#include "diagnose/fixes/framework_builds.h"
#include "environment/nvidia_devices.h"
#include "jobs/checkup/checkup.h"
#include "knowledge/gpus.h"
#include "knowledge/libraries.h"
#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {
namespace {

/// Paths are patterns below site-packages, separated by spaces.
struct FrameworkFiles {
    std::string_view name;
    std::string_view any_build;
    std::string_view gpu_build;
    std::string_view advice;
};

constexpr auto frameworks = std::to_array<FrameworkFiles>({
    {"PyTorch", "torch/version.py", "torch/lib/libtorch_cuda.so torch/lib/libtorch_hip.so ../../libtorch_cuda.so",
     "Install a CUDA build of PyTorch in its place"},
    {"JAX", "jaxlib/version.py", "jax_plugins/xla_cuda* jax_plugins/xla_rocm* jaxlib/cuda/*.so",
     "Install JAX with its CUDA plugin, such as jax[cuda12]"},
    {"ONNX Runtime", "onnxruntime/__init__.py", "onnxruntime/capi/libonnxruntime_providers_cuda.so",
     "Uninstall onnxruntime, and install onnxruntime-gpu"},
    {"TensorFlow", "tensorflow_cpu-*.dist-info/RECORD", "",
     "Uninstall tensorflow-cpu, and install tensorflow[and-cuda]"},
    {"CuPy", "cupy/__init__.py", "cupy/__init__.py", ""},
});

std::string first_in(const FileTree& files, const std::vector<std::string>& sites, std::string_view patterns) {
    for (const std::string& site : sites)
        for (const std::string_view pattern : split_words(patterns))
            if (const std::vector<std::string> found = files.glob(normalize(join_path(site, pattern))); !found.empty())
                return found[0];
    return {};
}

bool has_gpu(const NvidiaDevices& devices) {
    return !devices.gpus.empty() || devices.device_files > 0 || devices.is_on_bus || !devices.module_version.empty();
}

TargetReport cpu_only(const FrameworkFiles& framework, const std::string& path, Session& session) {
    const FileTree& files = *session.sysroot.files();
    Finding finding{.code = Code::gpu_mismatch,
                    .cause = Cause::cpu_only,
                    .severity = Severity::warning,
                    .file = path,
                    .message = fmt::format("This machine has an NVIDIA GPU, but this {} was built for the CPU only",
                                           framework.name),
                    .fixes = {{FixKind::install, std::string(framework.advice)}},
                    .package = session.packages.name_of_owner(path)};
    const NvidiaDevices devices = read_nvidia_devices(files);
    CudaTarget target{.driver = leading_number(devices.module_version)};
    for (const NvidiaDevices::Gpu& gpu : devices.gpus)
        if (const unsigned architecture = gpu_architecture(gpu.model); architecture != 0)
            target.architectures.push_back(architecture);
    if (const InstalledPackage* owner = session.packages.installed_owner_of(path))
        if (const std::optional<Fix> fix = framework_fix(session.command_site(), *owner, target))
            finding.fixes = {*fix};
    return {.target = std::string(framework.name), .path = path, .findings = {finding}};
}

}  // namespace

std::string describe_gpus(const FileTree& files) {
    const NvidiaDevices devices = read_nvidia_devices(files);
    if (!has_gpu(devices))
        return files.status("/dev/kfd") ? "an AMD GPU, whose libraries' code is not checked"
                                        : "no NVIDIA GPU was found";
    std::vector<std::string> models;
    for (const NvidiaDevices::Gpu& gpu : devices.gpus) add_once(models, gpu.model);
    return fmt::format("{}, {}", models.empty() ? "an NVIDIA GPU of unknown model" : listed(models),
                       devices.module_version.empty() ? "without a loaded driver" : "driver " + devices.module_version);
}

std::string check_gpu(Session& session, const std::vector<std::string>& sites, const Listener& listener) {
    const FileTree& files = *session.sysroot.files();
    std::string line = describe_gpus(files);
    if (!has_gpu(read_nvidia_devices(files))) return line;
    listener.on_target(
        session.examiner.judge(session.examiner.load(session.resolve(std::string(cuda_driver_name)))).report);
    std::vector<std::string> for_gpu;
    std::vector<TargetReport> for_cpu;
    for (const FrameworkFiles& framework : frameworks) {
        const std::string path = first_in(files, sites, framework.any_build);
        if (path.empty()) continue;
        if (first_in(files, sites, framework.gpu_build).empty())
            for_cpu.push_back(cpu_only(framework, path, session));
        else
            for_gpu.emplace_back(framework.name);
    }
    for (TargetReport& report : for_cpu) {
        // Many packages bring the CPU build of ONNX Runtime along, for small jobs of their own.
        if (report.target == "ONNX Runtime" && !for_gpu.empty()) report.findings[0].severity = Severity::note;
        listener.on_target(std::move(report));
    }
    return for_gpu.empty() ? line : fmt::format("{}. Built for it: {}", line, listed(for_gpu, for_gpu.size()));
}

}  // namespace libdoctor
