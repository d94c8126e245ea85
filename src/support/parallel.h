#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

namespace libdoctor {

/// For a job that would keep so many helpers busy: how many threads to take, of up to `jobs`.
unsigned threads_for(uint64_t helpers, unsigned jobs);

/// Calls `work` with each number below `count`, on up to `jobs` threads (0: one for each processor).
/// The first exception ends the work, and is thrown again here.
void for_each_in_parallel(size_t count, unsigned jobs, const std::function<void(size_t)>& work);

}  // namespace libdoctor
