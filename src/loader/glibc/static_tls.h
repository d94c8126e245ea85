#pragma once

#include <set>

#include "format/elf/elf_file.h"
#include "loader/process.h"

namespace libdoctor {

/// glibc's static TLS block. Its size is fixed at the start: the thread-local data of all that loads then, and a small
/// surplus. A library that is opened later, and reaches its data by a fixed offset, must fit into what is left.
class StaticTls {
public:
    StaticTls(const Runtime& runtime, const Machine& machine, std::string_view tunables);

    void lay_out_start(const Process& process, const std::vector<ObjectId>& objects);

    /// With audit modules, the block is made before any library is loaded, so even those of the start need the surplus.
    void lay_out_for_audit(const Process& process, size_t modules, size_t with_libc);

    /// False if the data does not fit. A required reservation fails once only, so that it is reported once.
    bool reserve(ObjectId owner, const Segment& data, bool required);

    /// Says why the data does not fit.
    std::string shortage(const Segment& data) const;

private:
    bool grows_down_;  ///< The data lies below the thread pointer, as on x86, and not above it, as on ARM.
    uint64_t optional_ = 512;
    uint64_t surplus_ = 0;
    uint64_t rseq_size_ = 0;
    uint64_t rseq_alignment_ = 1;
    uint64_t alignment_;
    uint64_t used_;
    uint64_t size_ = 0;
    std::set<ObjectId> settled_;
};

}  // namespace libdoctor
