#include "support/parallel.h"

#include <pthread.h>
#include <sched.h>

#include <atomic>
#include <exception>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

namespace libdoctor {

namespace {

/// Empty if there are more than it can hold.
cpu_set_t allowed_processors() {
    cpu_set_t allowed{};
    ::sched_getaffinity(0, sizeof allowed, &allowed);
    return allowed;
}

unsigned thread_count(unsigned jobs) {
    if (jobs != 0) return jobs;
    const cpu_set_t allowed = allowed_processors();
    return CPU_COUNT(&allowed) > 0 ? static_cast<unsigned>(CPU_COUNT(&allowed)) : std::thread::hardware_concurrency();
}

/// In a virtual machine, Linux often queues a new thread behind its maker, where it waits longer than a check takes.
void move_to_other_processor(std::jthread& thread) {
    const cpu_set_t allowed = allowed_processors();
    cpu_set_t others = allowed;
    CPU_CLR(static_cast<size_t>(::sched_getcpu()), &others);
    if (::pthread_setaffinity_np(thread.native_handle(), sizeof others, &others) == 0)
        ::pthread_setaffinity_np(thread.native_handle(), sizeof allowed, &allowed);
}

/// False if the system allows no more threads. Those that there are then do it all.
bool add_helper(std::vector<std::jthread>& helpers, std::function<void()> work) {
    // It must not end before it was moved, or its handle would stand for the caller.
    const auto gate = std::make_shared<std::mutex>();
    const std::scoped_lock lock(*gate);
    try {
        move_to_other_processor(helpers.emplace_back([gate, work = std::move(work)] {
            work();
            const std::scoped_lock passed(*gate);
        }));
    } catch (const std::system_error&) {
        return false;
    }
    return true;
}

}  // namespace

unsigned threads_for(uint64_t helpers, unsigned jobs) {
    return helpers == 0 ? 1 : static_cast<unsigned>(std::clamp<uint64_t>(thread_count(jobs), 1, helpers + 1));
}

void for_each_in_parallel(size_t count, unsigned jobs, const std::function<void(size_t)>& work,
                          void (*as_helper_starts)()) {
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
    const auto help = [&] {
        if (as_helper_starts != nullptr) as_helper_starts();
        take_turns();
    };
    std::vector<std::jthread> helpers;
    while (helpers.size() + 1 < std::min<size_t>(jobs, count) && add_helper(helpers, help)) {
    }
    take_turns();
    helpers.clear();
    if (failure) std::rethrow_exception(failure);
}

Backlog::~Backlog() {
    {
        const std::scoped_lock lock(mutex_);
        is_closed_ = true;
    }
    changed_.notify_all();
    work_off();
}

void Backlog::add(std::function<void()> task, uint64_t helpers) {
    {
        const std::scoped_lock lock(mutex_);
        tasks_.push_back(std::move(task));
    }
    changed_.notify_one();
    if (helpers_.size() < helpers && helpers_.size() + 1 < threads_for(helpers, jobs_))
        add_helper(helpers_, [this] { work_off(); });
}

void Backlog::work_off() {
    for (std::unique_lock lock(mutex_);; lock.lock()) {
        changed_.wait(lock, [&] { return is_closed_ || !tasks_.empty(); });
        if (tasks_.empty()) return;
        const std::function<void()> task = std::move(tasks_.front());
        tasks_.pop_front();
        lock.unlock();
        try {
            task();
        } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): whoever needs the result will meet it again.
        }
    }
}

}  // namespace libdoctor
