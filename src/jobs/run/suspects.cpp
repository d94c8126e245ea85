#include "jobs/run/suspects.h"

#include <csignal>

#include <fmt/format.h>

#include "findings/kinds.h"
#include "support/paths.h"
#include "support/text.h"
#include "system/linux/command.h"

namespace libdoctor {
namespace {

bool asked_for_driver(const Report& report, const TraceLog& log) {
    const auto is_driver = [](std::string_view name) { return library_stem(base_name(name)) == "libcuda"; };
    return std::ranges::any_of(log.images,
                               [&](const TracedImage& image) {
                                   return std::ranges::any_of(image.opens, is_driver, &TracedOpen::name);
                               }) ||
           std::ranges::any_of(report.targets, [&](const TargetReport& target) {
               return std::ranges::any_of(target.objects, is_driver, &LoadedObject::name);
           });
}

/// What is mostly harmless is worth a look after a crash. A shell reports its child's signal in its own status.
void weigh_conflict(Finding& finding, int status) {
    if (!contains(std::array{SIGSEGV, SIGBUS, SIGABRT, SIGILL, SIGFPE}, status - 128)) return;
    finding.severity = Severity::warning;
    finding.explanation.push_back(
        fmt::format("The command died of {}, and this may be why.", signal_name(status - 128)));
}

/// The loader ends a process at the first call of an unbound function. Installed libraries often have such functions
/// for cases that never occur, and their user can do nothing about it.
void weigh_unbound_calls(TargetReport& target, const TraceLog& log, int status) {
    if (!target.call || target.call->failed || (status != 0 && !log.exited.contains(target.call->process))) return;
    for (Finding& finding : target.findings) {
        if (!is_unbound_call(finding) || !finding.package) continue;
        finding.severity = Severity::note;
        finding.explanation.emplace_back("None of them was called in this run.");
        target.verdict = Verdict::loads;
    }
}

void weigh_gpu_fault(Finding& finding, const TargetReport& target, int status, bool used_cuda) {
    if (!used_cuda) {
        finding.severity = Severity::note;
        finding.explanation.emplace_back("The command never asked for the GPU.");
    } else if (status != 0) {
        // A library's kernels may never be started.
        const bool is_own_code = target.kind == TargetKind::program && finding.file == target.path;
        if (stops_all_cuda(finding.code, finding.cause) || is_own_code) finding.severity = Severity::error;
        finding.explanation.emplace_back("The command asked for the GPU and failed, and this may be why.");
    }
}

}  // namespace

void weigh_by_outcome(Report& report, const TraceLog& log, int status) {
    const bool used_cuda = (report.run && !report.run->unwatched.empty()) || asked_for_driver(report, log);
    for (TargetReport& target : report.targets) {
        weigh_unbound_calls(target, log, status);
        for (Finding& finding : target.findings) {
            if (is_conflict(finding)) weigh_conflict(finding, status);
            if (finding.code != Code::gpu_mismatch || finding.severity != Severity::warning) continue;
            weigh_gpu_fault(finding, target, status, used_cuda);
            if (finding.severity == Severity::error) target.verdict = Verdict::fails;
        }
        sort_by_severity(target.findings);
    }
}

}  // namespace libdoctor
