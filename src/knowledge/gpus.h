#pragma once

#include <span>
#include <string_view>

// NVIDIA's GPUs and releases. An architecture is 90 for sm_90, and a driver is the first number of its version.
namespace libdoctor {

/// From "sm_90", "9.0", "H100" or "NVIDIA GeForce RTX 4090". 0 if that is not known.
unsigned gpu_architecture(std::string_view name);

/// Whether a newer libcuda may be used with an older kernel module, which NVIDIA calls forward compatibility.
bool takes_newer_driver_library(std::string_view model);

/// The first release of CUDA that can compile for it, such as "12.8".
std::string_view first_cuda_for(unsigned architecture);
/// Empty if the newest release still can.
std::string_view last_cuda_for(unsigned architecture);

struct CudaRuntime {
    unsigned major;
    unsigned least_driver;
    std::string_view marker;  ///< A function of the driver that it asks for by name, and no older runtime does.
};

/// The newest comes first.
std::span<const CudaRuntime> cuda_runtimes();

/// For 807, which is PTX 8.7. Beyond the table, one more than the last known driver.
unsigned least_driver_for_ptx(unsigned version);

/// A library that opens a part of itself by name.
struct KnownOpen {
    std::string_view soname;  ///< A pattern.
    std::string_view part;    ///< The name without its version.
    bool is_required = false;
    bool has_minor_version = false;  ///< Otherwise its version is that of the soname.
};

std::span<const KnownOpen> known_opens();

constexpr std::string_view cuda_driver_name = "libcuda.so.1";

}  // namespace libdoctor
