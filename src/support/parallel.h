#pragma once

#include <cstddef>
#include <functional>

namespace libdoctor {

/// Calls `work` with each number below `count`, on the current pool. It takes one more thread for each `grain` of
/// numbers. The first exception ends the work, and is thrown again here.
void for_each_in_parallel(size_t count, size_t grain, const std::function<void(size_t)>& work);

}  // namespace libdoctor
