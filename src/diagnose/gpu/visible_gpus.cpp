#include "diagnose/gpu/visible_gpus.h"

namespace libdoctor {

bool hides_all_gpus(const Context& context, const NvidiaDevices& devices) {
    if (!context.launch.environment->contains(visible_devices_variable)) return false;
    const std::string_view first = trim(split(context.variable(visible_devices_variable), ",")[0]);
    if (first.starts_with("GPU-"))
        return !devices.gpus.empty() && std::ranges::none_of(devices.gpus, [&](const NvidiaDevices::Gpu& gpu) {
            return gpu.uuid.starts_with(first) || !gpu.uuid.starts_with("GPU-") || has_part(gpu.uuid, "?");
        });
    if (first.starts_with("MIG-")) return false;
    // /proc may list GPUs that a container was not given.
    const size_t count = devices.is_in_container || devices.gpus.empty() ? devices.device_files : devices.gpus.size();
    return first.empty() || !is_digit(first[0]) || (count > 0 && leading_number(first) >= count);
}

std::vector<GpuMachine::Gpu> usable_gpus(const Context& context, const GpuMachine& machine) {
    std::vector<GpuMachine::Gpu> all = machine.gpus();
    const NvidiaDevices& devices = machine.devices();
    const bool is_in_bus_order = context.variable("CUDA_DEVICE_ORDER") == "PCI_BUS_ID";
    std::vector<GpuMachine::Gpu> chosen;
    for (const std::string_view entry : split_words(context.variable(visible_devices_variable), ", "))
        for (size_t i = 0; i < devices.gpus.size(); ++i)
            if (is_digit(entry[0]) ? is_in_bus_order && leading_number(entry) == i
                                   : devices.gpus[i].uuid.starts_with(entry))
                chosen.push_back(all[i]);
    return chosen.empty() ? all : chosen;
}

}  // namespace libdoctor
