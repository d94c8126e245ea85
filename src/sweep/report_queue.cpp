#include "sweep/report_queue.h"

#include <utility>

namespace libdoctor {

void ReportQueue::add(size_t position, TargetReport report) {
    auto kept = std::make_unique<TargetReport>(std::move(report));
    std::unique_lock lock(mutex_);
    ready_[position] = std::move(kept);
    ++added_;
    if (std::exchange(is_listener_busy_, true)) return;
    // If the listener throws it stays busy, and so hears no more.
    for (; counted_ < added_; lock.lock()) {
        const size_t counted = std::exchange(counted_, added_);
        const size_t added = added_;
        std::vector<std::unique_ptr<TargetReport>> due;
        while (handed_over_ < ready_.size() && ready_[handed_over_]) due.push_back(std::move(ready_[handed_over_++]));
        lock.unlock();
        for (size_t done = counted + 1; done <= added && listener_.on_progress; ++done)
            listener_.on_progress(done, ready_.size());
        for (std::unique_ptr<TargetReport>& each : due) listener_.on_target(std::move(*std::exchange(each, nullptr)));
    }
    is_listener_busy_ = false;
}

}  // namespace libdoctor
