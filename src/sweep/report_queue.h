#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "libdoctor/check.h"

namespace libdoctor {

/// Takes reports in any order and from any thread, and hands them to a listener in theirs. No thread waits for the
/// listener: one that finds it busy leaves its report to the thread that is there.
class ReportQueue {
public:
    ReportQueue(const Listener& listener, size_t count) : listener_(listener), ready_(count) {}

    void add(size_t position, TargetReport report);

private:
    const Listener& listener_;

    std::mutex mutex_;
    std::vector<std::unique_ptr<TargetReport>> ready_;
    size_t added_ = 0;
    size_t counted_ = 0;  ///< To the listener, as progress.
    size_t handed_over_ = 0;
    bool is_listener_busy_ = false;
};

}  // namespace libdoctor
