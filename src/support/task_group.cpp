#include "support/task_group.h"

#include <algorithm>
#include <system_error>
#include <utility>

namespace libdoctor {
namespace {

thread_local ThreadPool* current_pool = nullptr;

}  // namespace

ThreadPool::ThreadPool(unsigned threads, void (*place)(std::jthread&))
    : outer_(std::exchange(current_pool, this)),
      size_(std::max(threads, 1U)),
      place_(place),
      threads_to_come_(size_ - 1) {}

unsigned ThreadPool::current_size() { return current_pool == nullptr ? 1 : current_pool->size_; }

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
        started.emplace_back([this] { serve(); });
        if (place_ != nullptr) place_(started.back());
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

TaskGroup::TaskGroup(uint64_t work_for_a_helper)
    : pool_(current_pool != nullptr ? *current_pool : own_pool_.emplace(1)),
      most_helpers_(pool_.size_ - 1),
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
