#include "format/gpu_code.h"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "format/bytes.h"
#include "support/text.h"

// NVIDIA does not document this format. cuobjdump is the witness: see scripts/trial-gpu.
namespace libdoctor {
namespace {

/// nvcc makes a module even of a source without kernels. CUDA 13's has up to 2,248 bytes, and with one, 2,856 or more.
bool lacks_kernels(Bytes header, std::string_view payload) {
    constexpr uint64_t largest_empty = 2400;
    constexpr uint64_t largest_empty_for_old_gpus = 1500;  // For sm_52, a module with a kernel can have 1,960.

    if (const uint64_t unpacked = header.holds(56, 8) ? header.read<uint64_t>(56) : 0; unpacked != 0)
        return unpacked <= (header.read<uint32_t>(28) >= 75 ? largest_empty : largest_empty_for_old_gpus);
    return payload.size() <= largest_empty && payload.starts_with("\177ELF") && !has_part(payload, ".text.");
}

/// One module, in its forms for several GPUs.
void read_fatbin_entries(Bytes entries, std::set<std::set<GpuCode>>& groups) {
    constexpr uint16_t ptx = 1;
    constexpr uint16_t machine_code = 2;
    constexpr uint32_t smallest_header = 48;
    constexpr size_t most_sorts = 1000;
    std::set<GpuCode> found;
    std::set<bool> emptiness;
    while (!entries.empty()) {
        const auto kind = entries.read<uint16_t>(0);
        const auto header_size = entries.read<uint32_t>(4);
        const auto flags = entries.read<uint64_t>(40);
        if (header_size < smallest_header || found.size() + groups.size() > most_sorts)
            throw Malformed("no entry of a fatbin");
        GpuCode code{.is_ptx = kind == ptx, .architecture = entries.read<uint32_t>(28)};
        if ((flags & 0x100000U) != 0) code.suffix = 'a';
        if ((flags & 0x200000U) != 0) code.suffix = 'f';
        code.needs_zstd = (flags & 0x8000U) != 0;
        if (code.is_ptx) code.ptx_version = (entries.read<uint16_t>(26) * 100U) + entries.read<uint16_t>(24);
        if (kind == ptx || kind == machine_code) found.insert(code);
        const Bytes payload = entries.slice(header_size, entries.read<uint64_t>(8), "a fatbin");
        if (kind == machine_code)
            emptiness.insert(lacks_kernels(entries.slice(0, header_size, "a fatbin"), payload.text()));
        entries = entries.from(header_size + payload.size(), "a fatbin");
    }
    if (emptiness != std::set{true}) groups.insert(std::move(found));
}

}  // namespace

std::string GpuCode::name() const {
    return fmt::format("{}_{}{}", is_ptx ? "compute" : "sm", architecture, std::string(suffix == '\0' ? 0 : 1, suffix));
}

bool GpuCode::runs_on(unsigned gpu) const {
    // CUDA 13 renamed Thor from 101 to 110.
    if (suffix == 'a' || (!is_ptx && (is_jetson(gpu) || is_jetson(architecture))))
        return gpu == architecture || (architecture == 101 && gpu == 110);
    return gpu >= architecture && (gpu / 10 == architecture / 10 || (is_ptx && suffix == '\0'));
}

std::vector<GpuCode> read_gpu_code(std::string_view section) {
    constexpr uint32_t magic = 0xba55ed50;
    constexpr uint16_t smallest_header = 16;
    std::set<std::set<GpuCode>> groups;
    try {
        for (Bytes rest(section, std::endian::little); rest.holds(0, smallest_header);) {
            if (rest.read<uint32_t>(0) == 0) {  // The linker aligns each object file's part.
                rest = rest.from(4, "a fatbin");
                continue;
            }
            if (rest.read<uint32_t>(0) != magic || rest.read<uint16_t>(6) < smallest_header) return {};
            const auto size = rest.read<uint64_t>(8);
            rest = rest.from(rest.read<uint16_t>(6), "a fatbin");
            read_fatbin_entries(rest.slice(0, size, "a fatbin"), groups);
            rest = rest.from(size, "a fatbin");
        }
    } catch (const Malformed&) {
        return {};
    }
    std::vector<GpuCode> found;
    unsigned number = 0;
    for (const std::set<GpuCode>& group : groups) {
        for (const GpuCode& code : group) found.emplace_back(code).group = number;
        ++number;
    }
    std::ranges::sort(found);
    return found;
}

}  // namespace libdoctor
