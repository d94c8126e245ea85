// CUDA cannot start, whatever code there is.
#include <fmt/format.h>

#include "diagnose/fixes/proposals.h"
#include "diagnose/gpu/gpu.h"
#include "diagnose/gpu/rules.h"
#include "diagnose/gpu/visible_gpus.h"
#include "knowledge/gpus.h"
#include "knowledge/libraries.h"

namespace libdoctor {
namespace {

/// Whether it is of a release of CUDA, or of a later one.
bool holds_runtime(const Binary& binary, const CudaRuntime& runtime) {
    const std::string_view soname = binary.soname();
    if (const size_t at = soname.find(".so."); soname.starts_with("libcudart") && at != std::string_view::npos)
        return leading_number(soname.substr(at + 4)) >= runtime.major;
    // nvcc links the runtime statically by default.
    return !binary.constants_from("cudaErrorInsufficientDriver").empty() &&
           !binary.constants_from(runtime.marker).empty() && soname != cuda_driver_name;
}

bool needs_zstd(const Binary& binary) {
    return !binary.gpu_code().empty() && std::ranges::all_of(binary.gpu_code(), &GpuCode::needs_zstd);
}

/// A container's runtime may also put the compat library beside the host's own.
bool is_compat_library(const GpuCase& gpu) {
    return has_part(gpu.library.path, "compat") ||
           gpu.context.files().is_file(join_path(directory_of(gpu.library.path), "libcuda.so." + gpu.machine.driver()));
}

}  // namespace

unsigned least_driver_for(const Binary& binary) {
    unsigned least = 0;
    if (!binary.has_gpu_code() && !binary.soname().starts_with("libcudart")) return least;
    for (const CudaRuntime& runtime : cuda_runtimes())
        if (runtime.least_driver > least && holds_runtime(binary, runtime)) least = runtime.least_driver;
    if (needs_zstd(binary)) least = std::max(least, first_driver_with_zstd);
    // Beside machine code, PTX is compiled only for GPUs that are newer still.
    if (std::ranges::all_of(binary.gpu_code(), &GpuCode::is_ptx))
        for (const GpuCode& code : binary.gpu_code()) least = std::max(least, least_driver_for_ptx(code.ptx_version));
    return least;
}

void find_mismatched_driver(GpuCase& gpu) {
    const DriverLibrary& library = gpu.library;
    const std::string& module = gpu.machine.driver();
    if (module.empty() || library.version.empty() || library.version == module) return;
    const bool is_newer = version_less(module, library.version);
    const bool is_compat = is_compat_library(gpu);
    const auto allows_it = [](const GpuMachine::Gpu& each) { return takes_newer_driver_library(each.name); };
    if (is_newer && is_compat && std::ranges::all_of(gpu.machine.gpus(), allows_it)) return;

    Draft& draft = gpu.warn(
        Cause::driver_mismatch, gpu.users[0],
        fmt::format("The driver's library is version {}, and its kernel module is {}", library.version, module));
    draft.finding.library = cuda_driver_name;
    draft.relate(library.path, Role::winner);
    draft.explain(fmt::format("{} is found through {}.", gpu.context.shown(library.path), library.rule));
    draft.explain(is_newer && is_compat
                      ? "A newer compat library works only on data-centre GPUs, so CUDA fails with error 804."
                      : "The two must have the same version, so CUDA fails with error 803.");
    if (!library.entry.empty())
        draft.propose({FixKind::environment,
                       fmt::format("Remove {} from {}", library.entry, gpu.context.platform().library_path_variable)},
                      remove_from_library_path(library.entry));
    if (is_compat || !is_newer)
        draft.advise(
            FixKind::command,
            fmt::format(
                "Remove {} from every search path, including ld.so.conf, so that the driver's own library is found",
                gpu.context.shown(directory_of(library.path))));
    if (!is_compat)
        draft.advise(FixKind::command, is_newer
                                           ? "If the driver was upgraded, reboot, so that its kernel module is loaded"
                                           : fmt::format("Install the libraries of driver {}", module));
}

void find_hidden_gpus(GpuCase& gpu) {
    const NvidiaDevices& devices = gpu.machine.devices();
    const Driver& driver = *driver_of(cuda_driver_name);
    const bool has_module = !devices.module_version.empty();
    if (!has_module && !devices.is_on_bus) return;
    const auto warn = [&](std::string message) -> Draft& {
        return gpu.warn(Cause::no_device, gpu.users[0], std::move(message));
    };

    if (!has_module) {
        Draft& draft = warn("There is an NVIDIA GPU, but the driver's kernel module is not loaded");
        draft.advise(FixKind::install, std::string(driver.on_the_machine));
        draft.advise(
            FixKind::command,
            "If it is installed, find out why its module does not load, as after a new kernel or with Secure Boot",
            fmt::format("{}modprobe nvidia", gpu.context.as_root()));
    } else if (devices.is_in_container && devices.device_files == 0) {
        // Outside a container, the driver makes the device files on first use.
        warn("The host has an NVIDIA driver, but this container was given no GPU")
            .advise(FixKind::command, std::string(driver.in_a_container));
    } else if (gpu.library.path.empty()) {
        Draft& draft = warn(fmt::format("The driver's kernel module is loaded, but {} is not found", cuda_driver_name));
        draft.explain("CUDA then says that the driver is too old (error 35).");
        draft.advise(FixKind::install, devices.is_in_container
                                           ? "Start the container with compute among its NVIDIA_DRIVER_CAPABILITIES"
                                           : fmt::format("Install the libraries of driver {}", devices.module_version));
    } else if (hides_all_gpus(gpu.context, devices)) {
        Draft& draft = warn(fmt::format("{} is \"{}\", which names no GPU that is here", visible_devices_variable,
                                        gpu.context.variable(visible_devices_variable)));
        draft.explain("CUDA then finds no device (error 100). It counts the GPUs from 0.");
        draft.propose({FixKind::environment, "Unless it is meant to run without a GPU, unset that"},
                      [](Launch& launch) { launch.environment.edit().erase(std::string(visible_devices_variable)); });
    }
}

void find_unsupported_compat(GpuCase& gpu) {
    const BinaryPointer library = gpu.driver() == gpu.machine.driver() || gpu.machine.driver().empty()
                                      ? nullptr
                                      : gpu.context.usable_library(gpu.library.path);
    // The note holds JSON, with a list of the kernel modules that the library works over.
    const std::string note = lowercase(library ? library->section(".note.cuda.fwd_compatibility") : "");
    const size_t start = note.find('[', note.find("\"driver\""));
    if (start == std::string::npos) return;
    const std::vector<std::string_view> modules =
        split_words(std::string_view(note).substr(start, note.find(']', start) - start), "[, ");
    if (contains(modules, std::to_string(leading_number(gpu.machine.driver())))) return;
    Draft& draft = gpu.warn(
        Cause::driver_mismatch, gpu.users[0],
        fmt::format("The compat library {} does not support driver {}", gpu.library.version, gpu.machine.driver()));
    draft.finding.library = cuda_driver_name;
    draft.relate(gpu.library.path, Role::winner);
    draft.explain(fmt::format("It supports the drivers {}, so CUDA fails with error 803.",
                              listed({modules.begin(), modules.end()}, modules.size())));
    draft.advise(FixKind::install,
                 "Install one of those drivers, or use software for a CUDA version that this driver supports");
}

void find_unreadable_compression(GpuCase& gpu) {
    if (gpu.driver().empty() || leading_number(gpu.driver()) >= first_driver_with_zstd) return;
    for (const ObjectId id : gpu.users) {
        if (!needs_zstd(*gpu.context.process[id].binary)) continue;
        Draft& draft = gpu.warn(
            Cause::driver_too_old, id,
            fmt::format(
                "The GPU code in {} is compressed with zstd, which needs driver {} or newer, and the driver is {}",
                gpu.context.name(id), first_driver_with_zstd, gpu.driver()));
        draft.explain("CUDA then says \"device kernel image is invalid\".");
        draft.advise(FixKind::install, fmt::format("Upgrade the NVIDIA driver to {} or newer", first_driver_with_zstd));
        draft.propose({.summary = "Or recompile it with this option of nvcc", .flags = "--compress-mode=speed"});
    }
}

void find_old_driver(GpuCase& gpu) {
    const std::string& driver = gpu.driver();
    for (const CudaRuntime& runtime : cuda_runtimes()) {
        if (driver.empty() || leading_number(driver) >= runtime.least_driver) return;
        const auto user = std::ranges::find_if(
            gpu.users, [&](ObjectId id) { return holds_runtime(*gpu.context.process[id].binary, runtime); });
        if (user == gpu.users.end()) continue;

        Draft& draft =
            gpu.warn(Cause::driver_too_old, *user,
                     fmt::format("{} has the runtime of CUDA {}, which needs driver {} or newer, and the driver is {}",
                                 gpu.context.name(*user), runtime.major, runtime.least_driver, driver));
        draft.explain("Every CUDA call then fails with error 35.");
        if (driver == gpu.library.version) draft.relate(gpu.library.path, Role::provider);
        const bool has_build = gpu.advise_framework(draft);
        draft.advise(FixKind::install, fmt::format("Upgrade the NVIDIA driver to {} or newer", runtime.least_driver));
        const auto older = std::ranges::find_if(
            cuda_runtimes(), [&](const CudaRuntime& each) { return each.least_driver <= leading_number(driver); });
        if (!has_build && older != cuda_runtimes().end())
            draft.advise(FixKind::install,
                         fmt::format("Keep the driver, and install or build this software for CUDA {}", older->major));
        draft.advise(FixKind::install,
                     fmt::format("On a data-centre GPU, install NVIDIA's cuda-compat package, and put its folder on {}",
                                 gpu.context.platform().library_path_variable));
        return;
    }
}

}  // namespace libdoctor
