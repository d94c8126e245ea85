#pragma once

#include "findings/identity.h"
#include "jobs/gate/baseline.h"
#include "jobs/gate/config.h"

namespace libdoctor {

/// Takes the findings out of reports that a baseline or an ignore rule knows.
class Gate {
public:
    /// Files are known by their paths from the targets, so that the tree can move. Throws Error for a bad baseline.
    Gate(const std::vector<std::string>& targets, const Settings& settings, std::vector<IgnoreRule> ignores,
         const std::string& baseline, bool writes_baseline);

    void filter(TargetReport& report);

    /// The entries of the baseline that nothing has matched.
    /// Those of a file that was skipped may well still occur.
    std::vector<std::string> stale_entries(const std::vector<NotChecked>& skipped) const;

    /// A baseline of all that was seen and not ignored.
    std::string new_baseline() const;

private:
    std::string portable(const std::string& path) const;

    bool is_ignored(const Finding& finding) const;
    FindingId identity(const Finding& finding) const;
    bool accepts(const std::string& entry);
    bool accepts(const Finding& finding);

    std::vector<std::string> tops_;
    std::vector<IgnoreRule> ignores_;
    bool has_baseline_;  ///< To read, or to write.
    BaselineEntries known_;
    BaselineEntries seen_;
    // These two are without the numbers of a release.
    BaselineEntries accepted_;
    BaselineEntries matched_;
};

}  // namespace libdoctor
