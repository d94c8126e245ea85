#include "environment/nvidia_devices.h"

#include "support/text.h"

namespace libdoctor {
namespace {

/// The kernel's files claim to be empty.
std::string read_kernel_file(const FileTree& files, const std::string& path) {
    return files.read_start(path, 4096).or_empty();
}

std::string field_of_gpu(std::string_view information, std::string_view label) {
    for (const std::string_view line : split_words(information, "\n"))
        if (line.starts_with(label)) return std::string(trim(line.substr(label.size())));
    return {};
}

}  // namespace

NvidiaDevices read_nvidia_devices(const FileTree& files) {
    NvidiaDevices devices;
    for (const char* path : {"/sys/module/nvidia/version", "/proc/driver/nvidia/version"}) {
        const std::string text = read_kernel_file(files, path);
        for (const std::string_view word : split_words(text))
            if (devices.module_version.empty() && is_digit(word[0]) && has_part(word, "."))
                devices.module_version = word;
    }
    for (const std::string& path : files.glob("/proc/driver/nvidia/gpus/*/information")) {
        const std::string information = read_kernel_file(files, path);
        devices.gpus.push_back({field_of_gpu(information, "Model:"), field_of_gpu(information, "GPU UUID:")});
    }
    for (const std::string& path : files.glob("/dev/nvidia?*"))
        devices.device_files += is_digit(path[std::string_view("/dev/nvidia").size()]) ? 1U : 0U;
    if (devices.module_version.empty())
        for (const std::string& card : files.glob("/sys/bus/pci/devices/*"))
            if (read_kernel_file(files, card + "/vendor").starts_with("0x10de") &&
                read_kernel_file(files, card + "/class").starts_with("0x03"))
                devices.is_on_bus = true;
    devices.is_in_container = files.is_file("/.dockerenv") || files.is_file("/run/.containerenv") ||
                              files.is_directory("/var/run/secrets/kubernetes.io");
    return devices;
}

}  // namespace libdoctor
