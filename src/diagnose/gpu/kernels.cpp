// CUDA starts, and a file has no code that the GPU can run.
#include <climits>
#include <map>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "diagnose/gpu/rules.h"
#include "diagnose/gpu/visible_gpus.h"
#include "knowledge/gpus.h"

namespace libdoctor {
namespace {

using Gpus = std::vector<GpuMachine::Gpu>;

constexpr std::string_view force_ptx = "CUDA_FORCE_PTX_JIT";
constexpr std::string_view disable_ptx = "CUDA_DISABLE_PTX_JIT";

/// Why the code that a file has for a GPU cannot be used. The later, the nearer it is to running.
enum class Obstacle : uint8_t { no_code, ptx_forced, ptx_disabled, ptx_too_new, none };

Obstacle obstacle_to(const GpuCase& gpu, const GpuCode& code, unsigned architecture) {
    const auto is_set = [&](std::string_view variable) { return gpu.context.variable(variable) == "1"; };
    // From CUDA 13.2 on, Orin also runs the code of desktop GPUs.
    const bool is_late_orin = architecture == 87 && leading_number(gpu.driver()) >= 595 && code.runs_on(86);
    if (!code.runs_on(architecture) && !is_late_orin) return Obstacle::no_code;
    if (!code.is_ptx) return is_set(force_ptx) ? Obstacle::ptx_forced : Obstacle::none;
    if (is_set(disable_ptx)) return Obstacle::ptx_disabled;
    // A Jetson's driver has numbers of its own.
    return !gpu.driver().empty() && !is_jetson(architecture) &&
                   leading_number(gpu.driver()) < least_driver_for_ptx(code.ptx_version)
               ? Obstacle::ptx_too_new
               : Obstacle::none;
}

/// A file is judged as a whole, since healthy ones have parts that are for one architecture alone.
Obstacle obstacle_to(const GpuCase& gpu, const Binary& binary, unsigned architecture) {
    Obstacle least = binary.gpu_code().empty() || architecture == 0 ? Obstacle::none : Obstacle::no_code;
    for (const GpuCode& code : binary.gpu_code()) least = std::max(least, obstacle_to(gpu, code, architecture));
    return least;
}

/// Packages keep kernels that are tuned for one GPU in a file of their own, and call them only there.
bool is_one_choice_of_package(const GpuCase& gpu, const Object& object, const Gpus& gpus) {
    const InstalledPackage* package = gpu.context.packages.owner_of(object.path);
    if (package == nullptr || std::ranges::count(object.binary->gpu_code(), '\0', &GpuCode::suffix) > 0) return false;
    return std::ranges::any_of(package->contents().files, [&](const std::string& path) {
        const BinaryPointer other = is_library_name(path) ? gpu.context.usable_library(path) : nullptr;
        return other && !other->gpu_code().empty() && std::ranges::all_of(gpus, [&](const GpuMachine::Gpu& each) {
                   return obstacle_to(gpu, *other, each.architecture) == Obstacle::none;
               });
    });
}

std::string describe_gpus(const Gpus& gpus) {
    std::vector<std::string> names;
    for (const auto& [name, architecture] : gpus) {
        const std::string code = fmt::format("sm_{}", architecture);
        add_once(names,
                 is_digit(name[0]) || lowercase(name).starts_with("sm") ? code : fmt::format("{} ({})", name, code));
    }
    return listed(names, names.size());
}

void advise_building_for(Draft& draft, const Context& context, const Object& object, const Gpus& gpus, bool has_build) {
    std::set<unsigned> architectures;
    for (const GpuMachine::Gpu& each : gpus) architectures.insert(each.architecture);
    std::vector<std::string> gencodes;
    std::vector<std::string> dotted;
    for (const unsigned each : architectures) {
        gencodes.push_back(fmt::format("-gencode arch=compute_{0},code=sm_{0}", each));
        dotted.push_back(fmt::format("{}.{}", each / 10, each % 10));
    }
    const std::string torch = fmt::format("TORCH_CUDA_ARCH_LIST='{}'", fmt::join(dotted, ";"));
    const std::vector<std::string_view> needed = object.binary->needed_names();
    const bool is_of_torch = contains(needed, "libc10.so") || contains(needed, "libc10_cuda.so");
    const std::string_view first_cuda = first_cuda_for(*architectures.rbegin());
    const bool is_too_new = std::ranges::all_of(
        object.binary->gpu_code(), [&](const GpuCode& code) { return code.architecture < *architectures.rbegin(); });

    if (const InstalledPackage* package = has_build ? nullptr : context.packages.installed_owner_of(object.path))
        draft.advise(FixKind::install,
                     is_too_new && !first_cuda.empty()
                         ? fmt::format("Install a build of {} for this GPU, which needs CUDA {} or newer",
                                       package->id().name, first_cuda)
                         : fmt::format("Install a build of {} for this GPU. An older one may still have it",
                                       package->id().name));
    Fix fix{.kind = FixKind::rebuild,
            .summary = is_of_torch ? "Rebuild it with this set" : "Recompile it with this added to nvcc's flags",
            .flags = is_of_torch ? torch : fmt::to_string(fmt::join(gencodes, " ")),
            .details = {fmt::format("In CMake, add {} to CMAKE_CUDA_ARCHITECTURES.", fmt::join(architectures, ";"))}};
    if (!is_of_torch) fix.details.push_back(fmt::format("For a PyTorch extension, set {}.", torch));
    if (!first_cuda.empty()) fix.details.push_back(fmt::format("That needs CUDA {} or newer.", first_cuda));
    if (const std::string_view last_cuda = last_cuda_for(*architectures.begin()); !last_cuda.empty())
        fix.details.push_back(
            fmt::format("For sm_{}, that needs CUDA {} or older.", *architectures.begin(), last_cuda));
    draft.propose(std::move(fix));
}

/// One object file may have been left over from a build for other GPUs. Packages do this on purpose, so theirs are left
/// out.
void note_stale_modules(GpuCase& gpu, ObjectId id, const GpuMachine::Gpu& model) {
    const Object& object = gpu.context.process[id];
    std::set<unsigned> usable;
    for (const GpuCode& code : object.binary->gpu_code())
        if (obstacle_to(gpu, code, model.architecture) == Obstacle::none) usable.insert(code.group);
    std::vector<std::string> stale;
    for (const GpuCode& code : object.binary->gpu_code())
        if (!usable.contains(code.group) && code.suffix == '\0') add_once(stale, code.name());
    if (model.architecture == 0 || stale.empty() || id != gpu.context.target() ||
        gpu.context.packages.installed_owner_of(object.path) != nullptr)
        return;
    Draft& draft = gpu.warn(
        Cause::no_kernel_image, id,
        fmt::format("Some kernels of {} have no code that runs on {}", gpu.context.name(id), describe_gpus({model})));
    draft.finding.severity = Severity::note;
    draft.explain(
        fmt::format("They were built only for {}. Starting one of them fails with CUDA error 209.", listed(stale)));
    draft.advise(FixKind::rebuild,
                 "Unless that is intended, rebuild all of its object files with the same architectures");
}

void report_obstacle(GpuCase& gpu, ObjectId id, Obstacle obstacle, const Gpus& gpus) {
    const Object& object = gpu.context.process[id];
    const std::string name = gpu.context.name(id);
    std::vector<std::string> held;
    unsigned least_driver = UINT_MAX;
    for (const GpuCode& code : object.binary->gpu_code()) {
        add_once(held, code.name());
        if (obstacle_to(gpu, code, gpus[0].architecture) == Obstacle::ptx_too_new)
            least_driver = std::min(least_driver, least_driver_for_ptx(code.ptx_version));
    }
    Draft& draft = gpu.warn(obstacle == Obstacle::ptx_too_new ? Cause::ptx_too_new : Cause::no_kernel_image, id, {});
    std::string& message = draft.finding.message;
    if (obstacle == Obstacle::no_code) {
        message = fmt::format("{} has no code that runs on {}", name, describe_gpus(gpus));
    } else if (obstacle == Obstacle::ptx_too_new) {
        message = fmt::format("For {}, {} has only PTX that needs driver {} or newer, and the driver is {}",
                              describe_gpus(gpus), name, least_driver, gpu.driver());
    } else {
        const std::string variable(obstacle == Obstacle::ptx_forced ? force_ptx : disable_ptx);
        message = fmt::format("{} disables the only code that {} has for {}", variable, name, describe_gpus(gpus));
        draft.propose({FixKind::environment, "Unset " + variable},
                      [variable](Launch& launch) { launch.environment.edit().erase(variable); });
    }
    draft.explain(fmt::format("It was built for {}.", listed(held, held.size())));
    constexpr std::array errors{209, 209, 223, 222};
    draft.explain(
        fmt::format("Starting any of its kernels fails with CUDA error {}.", errors.at(static_cast<size_t>(obstacle))));
    const bool has_build = obstacle == Obstacle::no_code && gpu.advise_framework(draft);
    if (obstacle == Obstacle::ptx_too_new)
        draft.advise(FixKind::install, fmt::format("Upgrade the NVIDIA driver to {} or newer", least_driver));
    if (obstacle != Obstacle::ptx_forced) advise_building_for(draft, gpu.context, object, gpus, has_build);
    if (obstacle != Obstacle::no_code || !is_one_choice_of_package(gpu, object, gpus)) return;
    draft.finding.severity = Severity::note;
    draft.explain("Its package has other code for this GPU, and probably chooses that.");
}

}  // namespace

void find_missing_kernels(GpuCase& gpu) {
    const Gpus usable = usable_gpus(gpu.context, gpu.machine);
    for (const ObjectId id : usable.empty() ? std::vector<ObjectId>() : gpu.users) {
        std::map<Obstacle, Gpus> by_obstacle;
        for (const GpuMachine::Gpu& each : usable)
            by_obstacle[obstacle_to(gpu, *gpu.context.process[id].binary, each.architecture)].push_back(each);
        for (const GpuMachine::Gpu& each : by_obstacle[Obstacle::none]) note_stale_modules(gpu, id, each);
        if (by_obstacle[Obstacle::none].empty()) by_obstacle.erase(Obstacle::none);
        // A fleet needs code for each. One machine may well have an old card for its screen.
        if (by_obstacle.erase(Obstacle::none) > 0 && !gpu.machine.is_other()) continue;
        for (const auto& [obstacle, gpus] : by_obstacle) report_obstacle(gpu, id, obstacle, gpus);
    }
}

}  // namespace libdoctor
