#pragma once

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <exception>
#include <functional>
#include <list>
#include <mutex>
#include <optional>
#include <thread>

namespace libdoctor {

class TaskGroup;

/// The threads of one command. While it lives, it serves all parallel work on its maker's thread and on its own, so no
/// other code needs a thread count. Threads start on demand.
class ThreadPool {
public:
    /// The number includes its maker. `place` is given each new thread.
    explicit ThreadPool(unsigned threads, void (*place)(std::jthread&) = nullptr);
    ThreadPool(const ThreadPool&) = delete;
    ThreadPool& operator=(const ThreadPool&) = delete;
    ~ThreadPool();

    /// 1 outside any pool.
    static unsigned current_size();

private:
    friend class TaskGroup;
    using Lock = std::unique_lock<std::mutex>;

    void add_thread_if_short(Lock& lock);
    void serve();

    ThreadPool* outer_;
    unsigned size_;
    void (*place_)(std::jthread&);

    std::mutex mutex_;  ///< For the rest, and for its groups.
    std::condition_variable called_;
    std::deque<TaskGroup*> calls_;  ///< Each for one thread.
    size_t threads_to_come_;
    size_t spare_threads_ = 0;
    bool is_closed_ = false;
    std::list<std::jthread> threads_;
};

/// Tasks that run on the threads of the current pool. They may add more. The first exception ends the
/// work.
class TaskGroup {
public:
    /// It takes one helper for each so much work that was added.
    explicit TaskGroup(uint64_t work_for_a_helper = 1);
    TaskGroup(const TaskGroup&) = delete;
    TaskGroup& operator=(const TaskGroup&) = delete;
    /// Drops the tasks that have not begun, and waits for the others.
    ~TaskGroup();

    void add(std::function<void()> task, uint64_t work = 1);

    /// Helps until all tasks are done, and throws what one of them threw.
    void finish();

private:
    friend class ThreadPool;

    void work_off(ThreadPool::Lock& lock);
    void help_to_the_end();

    std::optional<ThreadPool> own_pool_;
    ThreadPool& pool_;
    size_t most_helpers_;
    uint64_t work_for_a_helper_;

    std::condition_variable changed_;
    std::deque<std::function<void()>> tasks_;
    uint64_t work_ = 0;
    size_t helpers_ = 0;  ///< With those that were called and have not come.
    bool is_cancelled_ = false;
    std::exception_ptr failure_;
};

}  // namespace libdoctor
