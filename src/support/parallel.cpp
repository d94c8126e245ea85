#include "support/parallel.h"

#include <algorithm>
#include <atomic>

#include "support/task_group.h"

namespace libdoctor {

unsigned threads_for(uint64_t helpers, unsigned jobs) {
    return helpers == 0 ? 1 : static_cast<unsigned>(std::clamp<uint64_t>(thread_count(jobs), 1, helpers + 1));
}

void for_each_in_parallel(size_t count, unsigned jobs, const std::function<void(size_t)>& work) {
    const unsigned threads = count == 0 ? 1 : threads_for(count - 1, jobs);
    if (threads == 1) {
        for (size_t number = 0; number < count; ++number) work(number);
        return;
    }
    std::atomic<size_t> next = 0;
    std::atomic<unsigned> called = 1;
    std::function<void()> take_turns;
    TaskGroup group(threads);
    take_turns = [&] {
        // Each calls a few more, so that none has to start them all.
        for (int i = 0; i < 3 && next < count && called++ < threads; ++i) group.add(take_turns);
        try {
            for (size_t number = next++; number < count; number = next++) work(number);
        } catch (...) {
            next = count;
            throw;
        }
    };
    take_turns();
    group.finish();
}

}  // namespace libdoctor
