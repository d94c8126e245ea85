#include "support/task_group.h"

#include <pthread.h>
#include <sched.h>

#include <algorithm>
#include <system_error>
#include <utility>

namespace libdoctor {
namespace {

thread_local ThreadPool* current_pool = nullptr;

/// Empty if there are more than it can hold.
cpu_set_t allowed_processors() {
    cpu_set_t allowed{};
    ::sched_getaffinity(0, sizeof allowed, &allowed);
    return allowed;
}

/// In a virtual machine, Linux often queues a new thread behind its maker, where it waits longer than a check takes.
void move_to_other_processor(std::jthread& thread) {
    const cpu_set_t allowed = allowed_processors();
    cpu_set_t others = allowed;
    CPU_CLR(static_cast<size_t>(::sched_getcpu()), &others);
    if (::pthread_setaffinity_np(thread.native_handle(), sizeof others, &others) == 0)
        ::pthread_setaffinity_np(thread.native_handle(), sizeof allowed, &allowed);
}

}  // namespace

unsigned thread_count(unsigned jobs) {
    if (jobs != 0) return jobs;
    const cpu_set_t allowed = allowed_processors();
    return CPU_COUNT(&allowed) > 0 ? static_cast<unsigned>(CPU_COUNT(&allowed))
                                   : std::max(std::thread::hardware_concurrency(), 1U);
}

ThreadPool::ThreadPool(unsigned jobs, Reserve reserve, void (*as_thread_starts)())
    : outer_(std::exchange(current_pool, this)),
      as_thread_starts_(as_thread_starts),
      threads_to_come_((reserve == Reserve::none ? 1 : 2) * (size_t{thread_count(jobs)} - 1)) {}

ThreadPool::~ThreadPool() {
    current_pool = outer_;
    const std::scoped_lock lock(mutex_);
    is_closed_ = true;
    called_.notify_all();
}

void ThreadPool::add_thread_if_short(Lock& lock) {
    if (calls_.size() <= spare_threads_ || threads_to_come_ == 0) return;
    --threads_to_come_;
    ++spare_threads_;
    lock.unlock();
    std::list<std::jthread> started;
    try {
        move_to_other_processor(started.emplace_back([this] { serve(); }));
    } catch (const std::exception&) {
        lock.lock();
        threads_to_come_ = 0;  // The system allows no more. Those that there are then do it all.
        return;
    }
    lock.lock();
    threads_.splice(threads_.end(), started);
}

void ThreadPool::serve() {
    current_pool = this;
    if (as_thread_starts_ != nullptr) as_thread_starts_();
    for (Lock lock(mutex_);; ++spare_threads_) {
        called_.wait(lock, [&] { return is_closed_ || !calls_.empty(); });
        if (calls_.empty()) return;
        TaskGroup& group = *calls_.front();
        calls_.pop_front();
        --spare_threads_;
        group.work_off(lock);
        if (--group.helpers_ == 0) group.changed_.notify_one();
    }
}

TaskGroup::TaskGroup(unsigned jobs, uint64_t work_for_a_helper)
    : pool_(current_pool != nullptr ? *current_pool : own_pool_.emplace(jobs)),
      most_helpers_(thread_count(jobs) - 1),
      work_for_a_helper_(work_for_a_helper) {}

TaskGroup::~TaskGroup() {
    {
        const std::scoped_lock lock(pool_.mutex_);
        is_cancelled_ = true;
    }
    help_to_the_end();
}

void TaskGroup::add(std::function<void()> task, uint64_t work) {
    ThreadPool::Lock lock(pool_.mutex_);
    tasks_.push_back(std::move(task));
    changed_.notify_one();
    work_ += work;
    if (helpers_ >= std::min<uint64_t>(most_helpers_, work_ / work_for_a_helper_)) return;
    pool_.calls_.push_back(this);
    ++helpers_;
    pool_.add_thread_if_short(lock);
    lock.unlock();
    pool_.called_.notify_one();
}

void TaskGroup::finish() {
    help_to_the_end();
    if (failure_) std::rethrow_exception(failure_);
}

void TaskGroup::work_off(ThreadPool::Lock& lock) {
    while (!tasks_.empty()) {
        const std::function<void()> task = std::move(tasks_.front());
        tasks_.pop_front();
        if (is_cancelled_) continue;
        lock.unlock();
        try {
            task();
            lock.lock();
        } catch (...) {
            lock.lock();
            if (!std::exchange(is_cancelled_, true)) failure_ = std::current_exception();
        }
    }
}

void TaskGroup::help_to_the_end() {
    for (ThreadPool::Lock lock(pool_.mutex_);; changed_.wait(lock)) {
        work_off(lock);
        helpers_ -= std::erase(pool_.calls_, this);
        if (helpers_ == 0) return;
    }
}

}  // namespace libdoctor
