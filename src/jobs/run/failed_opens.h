#pragma once

#include <set>
#include <vector>

#include "jobs/run/open_history.h"
#include "judge/session.h"

namespace libdoctor {

/// Diagnoses the opens that failed, and tells real failures from probes that the program got over.
class FailureJudge {
public:
    FailureJudge(Session& session, bool command_failed) : session_(session), command_failed_(command_failed) {}

    /// `at_start` is what the program was linked to. A failure that an earlier history had too is left out.
    std::vector<TargetReport> judge(const History& history, const std::vector<LoadedObject>& at_start);

private:
    TargetReport diagnose(const FailedOpen& failed, bool may_be_probe);
    /// Healthy programs probe a lot, so this binds nothing and tries no fix.
    std::optional<TargetReport> quick_absence(const FailedOpen& failed);
    TargetReport from_words(const FailedOpen& failed) const;

    Session& session_;
    bool command_failed_;
    std::set<std::tuple<std::string, std::string, std::string>> seen_;
    size_t diagnosed_ = 0;
};

}  // namespace libdoctor
