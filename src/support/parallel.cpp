#include "support/parallel.h"

#include <algorithm>
#include <atomic>

#include "support/task_group.h"

namespace libdoctor {

void for_each_in_parallel(size_t count, size_t grain, const std::function<void(size_t)>& work) {
    const size_t threads = std::min({count, 1 + (count / grain), size_t{ThreadPool::current_size()}});
    std::atomic<size_t> next = 0;
    const auto take_turns = [&] {
        try {
            for (size_t number = next++; number < count; number = next++) work(number);
        } catch (...) {
            next = count;
            throw;
        }
    };
    if (threads <= 1) return take_turns();
    TaskGroup group;
    for (size_t i = 1; i < threads; ++i) group.add(take_turns);
    take_turns();
    group.finish();
}

}  // namespace libdoctor
