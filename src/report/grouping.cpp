#include "report/grouping.h"

#include <map>

#include "findings/identity.h"
#include "findings/kinds.h"
#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {
namespace {

/// Findings with equal keys are shown as one.
struct Key {
    FindingId id;
    Severity severity = Severity::error;
    bool inactive = false;
    std::string owner;
    /// The files that a finding points to, and the fixes that were checked. Neither may be shown for another target's.
    std::vector<std::string> answer;

    bool operator<(const Key& other) const {
        return std::tie(severity, inactive, owner, answer, id) <
               std::tie(other.severity, other.inactive, other.owner, other.answer, other.id);
    }
};

Key key_of_fault(const Finding& finding) {
    Key key{identity_of(finding).for_any_user(), finding.severity, finding.inactive};
    for (const RelatedFile& related : finding.related) key.answer.push_back(normalize(related.path));
    for (const Fix& fix : finding.fixes)
        if (fix.verified) key.answer.push_back(fix.command + fix.prefix);
    return key;
}

Key key_of_cause(const Finding& finding) {
    Key key = key_of_fault(finding);
    if (finding.cause == Cause::off_path && !finding.related.empty() && finding.headline.empty()) {
        key.id.library.clear();
        key.answer.erase(key.answer.begin(), key.answer.begin() + std::ssize(finding.related));
        key.owner = finding.shared_cause;
    } else if (!finding.headline.empty() && !finding.fixes.empty()) {
        key.id = {};
        key.owner = finding.headline;
        key.answer = {finding.fixes[0].command};
    } else if (finding.code == Code::not_loadable && finding.cause == Cause::page_size) {
        key.id = {finding.code, finding.cause};
        key.owner = base_name(finding.file);
    } else if (is_conflict(finding)) {
        key.id = key.id.in_any_target();
    } else if (finding.package &&
               contains(std::array{Code::undefined_symbol, Code::underlinked, Code::gpu_mismatch}, finding.code) &&
               !stops_all_cuda(finding.code, finding.cause)) {
        key.id = {finding.code, finding.cause};
        key.owner = finding.package->manager + " " + finding.package->name;
    }
    return key;
}

std::vector<SharedFinding> join_findings(std::span<const TargetReport> targets, bool by_cause, bool with_notes) {
    std::vector<SharedFinding> joined;
    std::map<Key, size_t> positions;
    for (const TargetReport& target : targets) {
        std::map<std::pair<std::string_view, Severity>, size_t> of_shared_cause;
        for (const Finding& finding : target.findings) {
            if (finding.severity == Severity::note && !with_notes) continue;
            const std::pair<std::string_view, Severity> cause{finding.shared_cause, finding.severity};
            const auto sibling = of_shared_cause.find(cause);
            const size_t position =
                sibling != of_shared_cause.end()
                    ? sibling->second
                    : positions.try_emplace(by_cause ? key_of_cause(finding) : key_of_fault(finding), joined.size())
                          .first->second;
            if (by_cause && !finding.shared_cause.empty()) of_shared_cause.emplace(cause, position);
            if (position == joined.size()) joined.push_back({&finding});
            SharedFinding& shared = joined[position];
            if (by_cause && shared.finding != &finding) shared.others.push_back(&finding);
            if (shared.targets.empty() || shared.targets.back() != &target) shared.targets.push_back(&target);
        }
    }
    return joined;
}

}  // namespace

std::vector<SharedFinding> fold_findings(std::span<const TargetReport> targets) {
    return join_findings(targets, false, true);
}
std::vector<SharedFinding> group_findings(std::span<const TargetReport> targets, bool with_notes) {
    return join_findings(targets, true, with_notes);
}

}  // namespace libdoctor
