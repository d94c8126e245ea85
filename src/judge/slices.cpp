#include "judge/slices.h"

#include <array>

#include <fmt/format.h>

#include "findings/identity.h"
#include "findings/kinds.h"
#include "support/text.h"

namespace libdoctor {
namespace {

bool is_same_fault(const Finding& one, const Finding& other) {
    return one.severity == other.severity && identity_of(one) == identity_of(other);
}

int gravity_of(const TargetReport& report) {
    constexpr std::array order{Verdict::loads, Verdict::needs_host, Verdict::unknown, Verdict::fails};
    return static_cast<int>(std::ranges::find(order, report.verdict) - order.begin());
}

}  // namespace

TargetReport fold_slices(std::vector<TargetReport> reports) {
    TargetReport folded = *std::ranges::max_element(reports, {}, gravity_of);
    folded.findings.clear();
    folded.architectures.clear();
    for (TargetReport& report : reports) {
        append(folded.architectures, report.architectures);
        for (const std::string& remark : report.remarks) add_once(folded.remarks, remark);
        for (Finding& finding : report.findings) {
            auto same = std::ranges::find_if(folded.findings,
                                             [&](const Finding& other) { return is_same_fault(finding, other); });
            if (same == folded.findings.end()) same = folded.findings.insert(same, finding);
            append(same->architectures, report.architectures);
            for (Fix& fix : same->fixes)
                fix.verified = fix.verified && std::ranges::any_of(finding.fixes, [&](const Fix& other) {
                                   return other.verified && other.command == fix.command;
                               });
        }
    }
    // A fix was tried on its own slices only, and the file loads only if the others do too.
    const auto failing = static_cast<size_t>(std::ranges::count(reports, Verdict::fails, &TargetReport::verdict));
    for (Finding& finding : folded.findings) {
        if (finding.architectures.size() < reports.size())
            finding.explanation.push_back(fmt::format("This applies only to {}.", listed(finding.architectures)));
        for (Fix& fix : finding.fixes)
            fix.verified =
                fix.verified && (finding.severity != Severity::error || finding.architectures.size() >= failing);
    }
    sort_by_severity(folded.findings);
    return folded;
}

}  // namespace libdoctor
