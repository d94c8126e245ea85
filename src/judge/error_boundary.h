#pragma once

#include <functional>
#include <optional>

#include "format/file_store.h"
#include "libdoctor/report.h"

namespace libdoctor {

/// Keeps one target's troubles its own: a file that changes while it is judged, or damage that shows only late, becomes
/// its finding. Every job judges through this.
class ErrorBoundary {
public:
    ErrorBoundary(const FileTree& files, FileStore& store) : files_(files), store_(store) {}

    TargetReport judge(const std::string& word, const std::function<TargetReport()>& work) const;

    /// For work that has no report of its own. Returns one only where damage ended it.
    std::optional<TargetReport> attempt(const std::string& word, const std::function<void()>& work) const;

private:
    const FileTree& files_;
    FileStore& store_;
};

}  // namespace libdoctor
