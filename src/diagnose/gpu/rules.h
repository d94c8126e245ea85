#pragma once

#include "diagnose/core/draft.h"
#include "diagnose/core/gpu_machine.h"
#include "diagnose/core/rule.h"

namespace libdoctor {

/// The libcuda that the process has, or would get when it asks.
struct DriverLibrary {
    std::string path;     ///< Without symlinks. Empty if none is found.
    std::string version;  ///< Empty if its name does not show it.
    std::string rule;     ///< Completes "found through ".
    std::string entry;    ///< Set if it is found through LD_LIBRARY_PATH.
    bool is_stub = false;
};

/// A target that uses CUDA.
struct GpuCase {
    const Context& context;
    const GpuMachine& machine;
    std::vector<ObjectId> users;  ///< Those that hold CUDA code or its runtime, or are linked to the driver.
    DriverLibrary library;
    Drafts drafts;

    /// A stub is a finding of its own.
    bool is_settled() const { return library.is_stub || !drafts.empty(); }

    /// The version that decides what can run: a newer library counts, and not the kernel module below it.
    const std::string& driver() const;
    Draft& warn(Cause cause, ObjectId file, std::string message);

    /// Advises the exact build of the framework that the target belongs to. Returns false if there is none that fits.
    bool advise_framework(Draft& draft) const;
};

inline bool is_for_this_machine(const GpuCase& gpu) { return !gpu.machine.is_other(); }

// drivers.cpp
void find_hidden_gpus(GpuCase& gpu);
void find_mismatched_driver(GpuCase& gpu);
void find_unsupported_compat(GpuCase& gpu);
void find_old_driver(GpuCase& gpu);
void find_unreadable_compression(GpuCase& gpu);
// kernels.cpp
void find_missing_kernels(GpuCase& gpu);

/// In the order in which a program meets them.
constexpr auto gpu_rules = std::to_array<Rule<GpuCase>>({
    {"mismatched-driver", on_linux, find_mismatched_driver, is_for_this_machine},
    {"hidden-gpus", on_linux, find_hidden_gpus, is_for_this_machine},
    {"unsupported-compat", on_linux, find_unsupported_compat},
    {"old-driver", on_linux, find_old_driver},
    {"unreadable-compression", on_linux, find_unreadable_compression},
    {"missing-kernels", on_linux, find_missing_kernels},
});

}  // namespace libdoctor
