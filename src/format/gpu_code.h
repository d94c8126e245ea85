#pragma once

#include <compare>
#include <string>
#include <string_view>
#include <vector>

namespace libdoctor {

/// One sort of CUDA code that a file holds.
struct GpuCode {
    bool is_ptx = false;        ///< The driver compiles it. Otherwise it is machine code.
    unsigned architecture = 0;  ///< 90 for sm_90.
    char suffix = '\0';         ///< 'a' for that architecture alone, 'f' for its family.
    unsigned ptx_version = 0;   ///< 807 for PTX 8.7.

    bool needs_zstd = false;  ///< It is compressed in a way that drivers before 550 cannot read.
    unsigned group = 0;       ///< Equal for the forms of one module, and for modules that have the same forms.

    /// "sm_90a", "compute_75".
    std::string name() const;
    bool runs_on(unsigned gpu) const;

    auto operator<=>(const GpuCode&) const = default;
};

/// These GPUs run only machine code of their own number, and no other GPU runs theirs.
inline bool is_jetson(unsigned architecture) {
    return architecture == 53 || architecture == 62 || architecture == 72 || architecture == 87 || architecture == 101;
}

constexpr unsigned first_driver_with_zstd = 550;

/// From the headers in a .nv_fatbin section, sorted, and each sort once in its group. Empty if any header makes no
/// sense, since what follows it might have been the code that is sought.
std::vector<GpuCode> read_gpu_code(std::string_view section);

}  // namespace libdoctor
