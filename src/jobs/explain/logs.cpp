#include "jobs/explain/logs.h"

#include <fmt/format.h>

#include "diagnose/search/asar.h"
#include "format/text/messages/known_messages.h"
#include "jobs/explain/entry_points.h"
#include "jobs/explain/host_search.h"
#include "jobs/explain/text_only.h"
#include "libdoctor/error.h"
#include "support/escape.h"
#include "support/paths.h"
#include "support/text.h"
#include "system/any_case.h"

namespace libdoctor {
namespace {

constexpr size_t most_failures_examined = 50;

/// A file that is damaged or for another system fails in many ways, and the text shows only one of them.
bool explains_any_failure(const Finding& finding) {
    return finding.severity == Severity::error &&
           (finding.code == Code::bad_file || finding.code == Code::package_damaged ||
            finding.cause == Cause::other_libc);
}

/// The symbol binds here, so that process must have had another copy of its library.
void blame_other_copy(Finding& finding, const std::string& provider) {
    finding.cause = Cause::shadowed;
    finding.related = {{provider, Role::shadowed}};
    finding.explanation = {
        fmt::format("Here it comes from {}. So that process probably got another copy of {}.", provider,
                    base_name(provider)),
        "That happens when the program that starts it sets LD_LIBRARY_PATH or LD_PRELOAD, as bundled applications do."};
    finding.fixes = {{.kind = FixKind::command,
                      .summary = "Start it without those variables",
                      .flags = "env -u LD_LIBRARY_PATH -u LD_PRELOAD"}};
}

/// The library is found here, but only because of a variable, which that process cannot have had.
void blame_lost_variable(Finding& finding, const LoadedObject& library, const Environment& environment) {
    const std::string directory = directory_of(library.path);
    finding.cause = Cause::off_path;
    finding.headline = "the process lacked this shell's LD_LIBRARY_PATH";
    finding.message = fmt::format("{} is found only through LD_LIBRARY_PATH", library.name);
    finding.related = {{library.path, Role::candidate}};
    finding.explanation = {
        fmt::format("It is in {}. sudo drops that variable, and so do cron and systemd.", directory)};
    finding.fixes = {{.kind = FixKind::command,
                      .summary = "Set the variable in the command itself, after sudo if there is one",
                      .flags = "env LD_LIBRARY_PATH=" + shell_word(value_of(environment, "LD_LIBRARY_PATH"))}};
}

/// The message is believed, so its finding goes before whatever else the files show.
TargetReport despite_the_files(TargetReport report, const LoggedFailure& failure, Reproducer& reproducer) {
    if (!report.findings.empty() && explains_any_failure(report.findings[0]) &&
        report.findings[0].file == report.path) {
        report.findings[0].loader_says = failure.line;
        return report;
    }
    Finding finding = finding_from_text(failure, reproducer.packages());
    if (const std::string provider =
            failure.symbols.empty() || failure.is_from_dyld ? "" : reproducer.library_with(failure.symbols[0], report);
        !provider.empty() && !report.objects.empty())
        blame_other_copy(finding, provider);
    if (const auto found = std::ranges::find(report.objects, failure.library, &LoadedObject::name);
        failure.code == Code::library_not_found && found != report.objects.end() && found->via == "LD_LIBRARY_PATH")
        blame_lost_variable(finding, *found, reproducer.session().settings.environment);
    // A fix that the words themselves suggest goes first. One for this system may not apply to that.
    const bool is_suggested = !failure.built_for.empty() || has_part(failure.line, "Error loading shared library ") ||
                              has_part(failure.line, "failed to map segment");
    finding.fixes.insert(finding.cause == Cause::unknown && !is_suggested ? finding.fixes.begin() : finding.fixes.end(),
                         watch_it_fail(failure));
    report.findings.insert(report.findings.begin(), std::move(finding));
    report.kind = TargetKind::logged;
    report.verdict = Verdict::fails;
    report.remarks.emplace_back(
        "The failure does not occur here, so this diagnosis uses only the text. If the program changed its environment "
        "or opened other libraries first, add --env, --host or --after.");
    return report;
}

/// A plugin that is there and broken is still worth a warning: NCCL falls back on something slower.
TargetReport as_got_over(TargetReport report, bool is_reproduced) {
    const bool is_broken = is_reproduced && report.kind != TargetKind::missing;
    for (Finding& finding : report.findings)
        finding.severity = std::min(finding.severity, is_broken ? Severity::warning : Severity::note);
    if (!is_broken) {
        report.kind = TargetKind::logged;
        report.verdict = Verdict::unknown;
    }
    report.remarks = {"That line is not an error. NCCL looked for an optional plugin, and continued without it."};
    return report;
}

std::optional<TargetReport> left_in_archive(const LoggedFailure& failure, const Reproducer& reproducer) {
    for (const std::string& archive :
         failure.code == Code::library_not_found ? reproducer.traceback().archives : std::vector<std::string>())
        if (std::optional<Finding> finding = packed_in_asar(reproducer.files(), archive, failure.library))
            return TargetReport{.target = failure.library,
                                .kind = TargetKind::missing,
                                .verdict = Verdict::fails,
                                .findings = {std::move(*finding)}};
    return std::nullopt;
}

/// The file is gone, as after a failed install, but this machine may know whose symbol it is.
TargetReport with_likely_provider(TargetReport report, const LoggedFailure& failure, Reproducer& reproducer) {
    Finding& finding = report.findings[0];
    const bool is_of_glibc =
        !failure.symbols.empty() && !failure.is_from_dyld && !has_part(failure.line, "Error relocating ");
    const std::string provider = is_of_glibc ? reproducer.library_with(failure.symbols[0]) : "";
    if (provider.empty() || finding.fixes[0].kind == FixKind::rebuild) return report;
    finding.related = {{provider, Role::candidate}};
    finding.explanation.push_back(fmt::format(
        "On this machine, {} defines it. So the file was not linked to that library, or got an older copy of it.",
        provider));
    finding.fixes.insert(
        finding.fixes.begin(),
        {FixKind::rebuild, fmt::format("Rebuild {0}, and link it to {1}. If it already is, upgrade {1} on that system",
                                       base_name(finding.file), library_stem(provider))});
    return report;
}

/// What a system with glibc has or lacks says nothing about that one.
bool is_from_other_musl_system(const LoggedFailure& failure, const FileTree& files) {
    return has_part(failure.line, "Error loading shared library ") && !has_slash(failure.library) &&
           !files.is_file(failure.file) && !files.is_file(failure.opened) && files.is_file("/etc/ld.so.cache");
}

bool is_merely_absent(const TargetReport& report) {
    return !report.findings.empty() && report.findings[0].cause == Cause::absent;
}

std::vector<TargetReport> explain_failure(const LoggedFailure& failure, Reproducer& reproducer) {
    if (is_from_android(failure) || is_from_other_musl_system(failure, reproducer.files()))
        return {from_text_alone(failure, reproducer.packages())};
    if (failure.searcher != Searcher::loader) return {explain_host_search(failure, reproducer)};
    if (std::optional<TargetReport> packed = left_in_archive(failure, reproducer)) return {std::move(*packed)};
    auto [report, is_reproduced] = reproducer.reproduce(failure);
    if (!failure.was_got_over &&
        (!is_reproduced || (failure.known == nullptr && report && is_merely_absent(*report)))) {
        std::vector<TargetReport> faults = reproducer.faults_of_packages(failure);
        // Only damage says more than the name of the library that is absent.
        if (!faults.empty() && (failure.known != nullptr || faults[0].findings[0].code == Code::package_damaged))
            return faults;
    }
    if (std::optional<TargetReport> missed =
            is_reproduced ? std::nullopt : missed_entry_point(failure, reproducer.session()))
        return {std::move(*missed)};
    // A file that lacks a symbol was found there, so it says nothing that its bare name is not found here.
    if (!report || (!is_reproduced && !failure.symbols.empty() && report->kind == TargetKind::missing))
        report = with_likely_provider(from_text_alone(failure, reproducer.packages()), failure, reproducer);
    else if (!is_reproduced)
        report = despite_the_files(std::move(*report), failure, reproducer);
    return {failure.was_got_over ? as_got_over(std::move(*report), is_reproduced) : std::move(*report)};
}

}  // namespace

Report explain_log(std::string_view log, const Settings& settings) {
    const Sysroot sysroot(settings);
    const std::string found =
        has_part(log, ":\\")
            ? with_windows_paths_found(log,
                                       [&](std::string_view path) { return find_windows_path(*sysroot.files(), path); })
            : "";
    if (!found.empty()) log = found;
    Reproducer reproducer(settings, sysroot, read_traceback(log));
    const std::vector<LoggedFailure> failures = find_failures(log);
    Report report;
    for (const LoggedFailure& failure : failures) {
        if (std::ranges::any_of(report.targets, [&](auto& target) {
                return target.kind != TargetKind::logged && accounts_for(target, failure);
            }))
            continue;
        if (report.targets.size() == most_failures_examined) {
            report.targets.back().remarks.push_back(
                fmt::format("The text contains more failures than the first {}.", most_failures_examined));
            break;
        }
        for (TargetReport& target : explain_failure(failure, reproducer)) {
            const auto is_same = [&](const TargetReport& other) {
                return !other.path.empty() && other.path == target.path && other.host == target.host;
            };
            if (std::ranges::none_of(report.targets, is_same)) report.targets.push_back(std::move(target));
        }
    }
    // The words may be unknown, but a traceback still shows which packages were loading.
    if (failures.empty()) report.targets = reproducer.faults_of_packages({});
    return report;
}

}  // namespace libdoctor
