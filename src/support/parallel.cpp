#include "support/parallel.h"

#include <atomic>
#include <exception>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

namespace libdoctor {

namespace {

unsigned thread_count(unsigned jobs) { return jobs == 0 ? std::max(std::thread::hardware_concurrency(), 1U) : jobs; }

}  // namespace

unsigned threads_for(uint64_t helpers, unsigned jobs) {
    return helpers == 0 ? 1 : static_cast<unsigned>(std::min<uint64_t>(helpers, thread_count(jobs) - 1) + 1);
}

void for_each_in_parallel(size_t count, unsigned jobs, const std::function<void(size_t)>& work) {
    std::atomic<size_t> next = 0;
    std::exception_ptr failure;
    std::once_flag first_failure;
    const auto take_turns = [&] {
        try {
            for (size_t number = next++; number < count; number = next++) work(number);
        } catch (...) {
            next = count;
            std::call_once(first_failure, [&] { failure = std::current_exception(); });
        }
    };
    if (count > 1) jobs = thread_count(jobs);
    std::vector<std::jthread> helpers;
    try {
        while (helpers.size() + 1 < std::min<size_t>(jobs, count)) helpers.emplace_back(take_turns);
    } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): the threads that there are do it all.
    }
    take_turns();
    helpers.clear();
    if (failure) std::rethrow_exception(failure);
}

}  // namespace libdoctor
