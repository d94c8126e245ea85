#include "loader/glibc/static_tls.h"

#include <algorithm>

#include <fmt/format.h>

#include "loader/glibc/tunables.h"
#include "support/numbers.h"

namespace libdoctor {
namespace {

constexpr uint64_t of_libc = 144;
constexpr uint64_t per_namespace = 2 * of_libc;
constexpr uint64_t largest_amount = uint64_t{1} << 40U;  // Keeps sums of damaged values from wrapping.

uint64_t size_of(const Segment& data) { return std::min(data.memory_size, largest_amount); }
uint64_t alignment_of(const Segment& data) { return std::clamp<uint64_t>(data.alignment, 1, largest_amount); }

bool is_x86(Cpu cpu) { return cpu == Cpu::x86_64 || cpu == Cpu::i386; }

}  // namespace

StaticTls::StaticTls(const Runtime& runtime, const Machine& machine, std::string_view tunables)
    : grows_down_(is_x86(runtime.architecture.cpu) || runtime.architecture.cpu == Cpu::s390 ||
                  runtime.architecture.cpu == Cpu::sparc64),
      alignment_(is_x86(runtime.architecture.cpu) ? 64 : 32),
      used_(grows_down_ ? 0 : 16) {
    constexpr uint64_t smallest_rseq = 32;
    if (!runtime.features.has_tls_tunables) tunables = {};
    optional_ = tunable_number(tunables, "glibc.rtld.optional_static_tls", 0, largest_amount).value_or(optional_);
    surplus_ = (per_namespace * tunable_number(tunables, "glibc.rtld.nns", 1, 16).value_or(4)) + optional_;
    if (!runtime.features.has_tls_tunables) optional_ = surplus_ + largest_amount;
    if (runtime.features.has_rseq_in_tls) {
        rseq_alignment_ = std::max(machine.rseq_alignment, smallest_rseq);
        rseq_size_ = round_up(std::max(machine.rseq_size, smallest_rseq), rseq_alignment_);
    }
}

void StaticTls::lay_out_start(const Process& process, const std::vector<ObjectId>& objects) {
    uint64_t gap_start = 0;  // Alignment leaves gaps, and glibc fills the largest.
    uint64_t gap_end = 0;
    for (const ObjectId id : objects) {
        settled_.insert(id);
        const Segment* data = process[id].elf().layout().find(SegmentType::tls);
        if (data == nullptr || data->memory_size == 0) continue;
        const uint64_t size = size_of(*data);
        const auto end_after = [&](uint64_t offset) {
            return grows_down_ ? round_up(offset + size, alignment_of(*data))
                               : round_up(offset, alignment_of(*data)) + size;
        };
        alignment_ = std::max(alignment_, alignment_of(*data));
        if (end_after(gap_start) <= gap_end) {
            gap_start = end_after(gap_start);
            continue;
        }
        const uint64_t end = end_after(used_);
        if (end - size - used_ > gap_end - gap_start) std::tie(gap_start, gap_end) = std::pair(used_, end - size);
        used_ = end;
    }
    used_ = round_up(used_, rseq_alignment_) + rseq_size_;
    alignment_ = std::max(alignment_, rseq_alignment_);
    size_ = round_up(used_ + surplus_, grows_down_ ? alignment_ : 32);
}

void StaticTls::lay_out_for_audit(const Process& process, size_t modules, size_t with_libc) {
    surplus_ += modules * per_namespace;
    lay_out_start(process, {main_program});
    used_ += with_libc * of_libc;
}

bool StaticTls::reserve(ObjectId owner, const Segment& data, bool required) {
    if (settled_.contains(owner)) return true;
    const uint64_t alignment = alignment_of(data);
    const uint64_t size = size_of(data) + (data.address % alignment);
    const uint64_t end = grows_down_ ? round_up(used_ + size, alignment) : round_up(used_, alignment) + size;
    const bool fits = alignment <= alignment_ && end <= size_ && (required || end - used_ <= optional_);
    if (fits || required) settled_.insert(owner);
    if (!fits) return false;
    if (!required) optional_ -= end - used_;
    used_ = end;
    return true;
}

std::string StaticTls::shortage(const Segment& data) const {
    if (alignment_of(data) > alignment_)
        return fmt::format("it must be aligned to {} bytes, and the block is aligned to {}", data.alignment,
                           alignment_);
    return fmt::format("it needs {} bytes, and {} are left", data.memory_size, size_ - used_);
}

}  // namespace libdoctor
