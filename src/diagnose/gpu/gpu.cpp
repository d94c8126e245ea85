#include "diagnose/gpu/gpu.h"

#include <fmt/format.h>

#include "diagnose/core/driver_stub.h"
#include "diagnose/core/search_paths.h"
#include "diagnose/fixes/framework_builds.h"
#include "diagnose/gpu/rules.h"
#include "knowledge/gpus.h"

namespace libdoctor {
namespace {

std::vector<ObjectId> users_of_cuda(const Context& context) {
    std::vector<ObjectId> users;
    if (context.gpu == nullptr || !on_linux.has(context.platform())) return users;
    for (const ObjectId id : context.process.stages.back().members) {
        const Binary& binary = *context.process[id].binary;
        if (binary.has_gpu_code() || binary.soname().starts_with("libcudart") || binary.soname() == cuda_driver_name)
            users.push_back(id);
    }
    return users;
}

DriverLibrary driver_library_for(const Context& context, ObjectId user) {
    constexpr unsigned long oldest_driver = 100;  // On Jetson and WSL the name is libcuda.so.1.1.
    Launch launch = context.launch;
    launch.opens.push_back({.library = std::string(cuda_driver_name), .caller = context.process[user].path});
    const Process process = context.loader.load(launch, {.only_finds_files = true});
    const Context later = context.under(launch, process);
    if (later.target() == no_object) return {};
    const ObjectId id = later.target().value();

    DriverLibrary library{.path = context.files().resolved(process[id].path),
                          .is_stub = is_driver_stub(*process[id].binary)};
    const std::string_view name = base_name(library.path);
    constexpr std::string_view start = "libcuda.so.";
    if (name.starts_with(start) && leading_number(name.substr(start.size())) >= oldest_driver)
        library.version = name.substr(start.size());
    if (const Attempt* attempt = process.attempt_for(id)) {
        library.rule = describe_rule(later, *attempt);
        if (attempt->via == Via::library_path) library.entry = attempt->entry;
    }
    return library;
}

}  // namespace

const std::string& GpuCase::driver() const {
    // Only a compat library travels with the software to another machine.
    const bool counts = is_for_this_machine(*this) || (has_part(library.path, "compat") && !machine.driver().empty());
    return counts && version_less(machine.driver(), library.version) ? library.version : machine.driver();
}

Draft& GpuCase::warn(Cause cause, ObjectId file, std::string message) {
    return drafts.emplace_back(Finding{.code = Code::gpu_mismatch,
                                       .cause = cause,
                                       .severity = Severity::warning,
                                       .file = context.process[file].path,
                                       .message = std::move(message)});
}

bool GpuCase::advise_framework(Draft& draft) const {
    CudaTarget target{.driver = leading_number(driver())};
    for (const GpuMachine::Gpu& gpu : machine.gpus())
        if (gpu.architecture != 0) target.architectures.push_back(gpu.architecture);
    const InstalledPackage* owner = context.packages.installed_owner_of(draft.finding.file);
    // NVIDIA's libraries come with the framework that requires them.
    if (const MaybeObject top = context.target();
        owner != nullptr && top != no_object && matches_any(owner->id().name, "nvidia* cuda-* libcu*"))
        owner = context.packages.installed_owner_of(context.process[top.value()].path);
    std::optional<Fix> fix = owner == nullptr ? std::nullopt : framework_fix(context.command_site(), *owner, target);
    if (fix) draft.propose(*fix);
    return fix.has_value();
}

Drafts find_gpu_faults(const Context& context) {
    std::vector<ObjectId> users = users_of_cuda(context);
    if (users.empty()) return {};
    // The runtime makes the call, if it is a library of its own.
    const auto runtime = std::ranges::find_if(
        users, [&](ObjectId id) { return context.process[id].binary->soname().starts_with("libcudart"); });
    DriverLibrary library = driver_library_for(context, runtime == users.end() ? users[0] : *runtime);
    if (context.gpu->is_other() && library.is_stub) library = {};
    GpuCase gpu{context, *context.gpu, std::move(users), std::move(library)};
    apply_rules(gpu_rules, gpu);
    return std::move(gpu.drafts);
}

std::vector<std::string> gpu_remarks(const Context& context) {
    if (users_of_cuda(context).empty()) return {};
    std::vector<std::string> remarks;
    const std::vector<GpuMachine::Gpu> gpus = context.gpu->gpus();
    for (const GpuMachine::Gpu& gpu : gpus)
        if (gpu.architecture == 0)
            add_once(remarks,
                     fmt::format("Whether it has code for the {} is unknown. --gpu takes its compute capability.",
                                 gpu.name));
    if (gpus.empty() && context.gpu->devices().device_files > 0)
        remarks.emplace_back(
            "This system does not show which GPU it has, so whether there is code for it is unknown. --gpu names it.");
    return remarks;
}

}  // namespace libdoctor
