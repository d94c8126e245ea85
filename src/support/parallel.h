#pragma once

#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace libdoctor {

/// For a job that would keep so many helpers busy: how many threads to take, of up to `jobs`.
unsigned threads_for(uint64_t helpers, unsigned jobs);

/// Calls `work` with each number below `count`, on up to `jobs` threads (0: one for each processor).
/// The first exception ends the work, and is thrown again here.
void for_each_in_parallel(size_t count, unsigned jobs, const std::function<void(size_t)>& work,
                          void (*as_helper_starts)() = nullptr);

/// Work that is done ahead of its need, on up to `jobs` threads, while the caller goes on. What a task throws is lost.
class Backlog {
public:
    explicit Backlog(unsigned jobs) : jobs_(jobs) {}
    Backlog(const Backlog&) = delete;
    Backlog& operator=(const Backlog&) = delete;
    /// Helps with what is left, and waits for the rest.
    ~Backlog();

    /// All that was added so far would keep so many helpers busy.
    void add(std::function<void()> task, uint64_t helpers);

private:
    void work_off();

    unsigned jobs_;
    std::mutex mutex_;
    std::condition_variable changed_;
    std::deque<std::function<void()>> tasks_;
    bool is_closed_ = false;
    std::vector<std::jthread> helpers_;
};

}  // namespace libdoctor
