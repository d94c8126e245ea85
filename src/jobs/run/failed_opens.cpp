#include "jobs/run/failed_opens.h"

#include <map>

#include <fmt/format.h>

#include "format/text/script.h"
#include "jobs/explain/text_only.h"
#include "jobs/run/replay.h"
#include "support/paths.h"
#include "support/text.h"
#include "sweep/optional_parts.h"
#include "sweep/sweep.h"

namespace libdoctor {
namespace {

constexpr size_t most_diagnosed = 200;

/// Whether nothing has that name, as against a file that is broken or out of reach.
bool means_absence(Cause cause) {
    return contains(
        std::array{Cause::absent, Cause::driver, Cause::other_version, Cause::missing_soname_link, Cause::unknown},
        cause);
}

bool is_plain_absence(const TargetReport& report) {
    return report.kind == TargetKind::missing && std::ranges::all_of(report.findings, means_absence, &Finding::cause);
}

/// The only file of that name is in another package's private folder, and nobody put it there for this program.
bool has_only_a_stranger(const TargetReport& report) {
    return report.kind == TargetKind::missing && std::ranges::all_of(report.findings, [](const Finding& finding) {
               return finding.cause == Cause::off_path && !finding.related.empty() && finding.related[0].package &&
                      matches(finding.related[0].path, "/usr/lib*") && finding.related[0].package != finding.package;
           });
}

/// Where the program did not ask at once, the text is that of a later dlsym.
bool is_of_another_call(const std::string& error, const TargetReport& report) {
    const auto is_about_symbols = [](const auto& failure) { return failure.code == Code::undefined_symbol; };
    const std::vector<LoggedFailure> said = find_failures(error);
    return has_part(error, "Symbol not found") ||
           (std::ranges::any_of(said, is_about_symbols) && std::ranges::none_of(report.findings, is_about_symbols));
}

void excuse(TargetReport& report, const std::string& reason) {
    for (Finding& finding : report.findings) {
        finding.severity = Severity::note;
        finding.explanation.insert(finding.explanation.begin(), reason);
    }
}

/// A program that asked for the error's text may go on to open a few libraries only to print it, as Python does.
bool was_got_over(const FailedOpen& failed) {
    constexpr size_t most_opened_to_fail = 5;
    return failed.opened_later > (failed.was_error_read ? most_opened_to_fail : 0);
}

/// Of several names that were tried for one library, the one that got furthest tells what is wrong.
void excuse_probes(std::vector<TargetReport*> attempts, bool command_failed) {
    const auto absent =
        std::ranges::stable_partition(attempts, [](const TargetReport* report) { return !is_plain_absence(*report); });
    const TargetReport* telling = absent.size() == attempts.size() ? attempts.back() : attempts.front();
    for (TargetReport* report : absent) {
        if (report != telling)
            excuse(*report, fmt::format("The program also tried {}.", telling->target));
        else if (!command_failed)
            excuse(*report, "The command succeeded without it.");
    }
}

}  // namespace

std::vector<TargetReport> FailureJudge::judge(const History& history, const std::vector<LoadedObject>& at_start) {
    std::map<std::string, std::string> loaded;
    for (const LoadedObject& object : at_start)
        if (is_library_name(object.name)) loaded[library_family(object.name)] = object.path;
    for (const TargetReport& report : history.loaded) loaded[library_family(report.target)] = report.target;

    std::vector<TargetReport> reports;
    reports.reserve(history.failed.size());
    std::map<std::string, std::vector<TargetReport*>> attempts;
    for (const FailedOpen& failed : history.failed) {
        const std::string& name = failed.launch.opens.back().library;
        if (!seen_.emplace(failed.launch.program, name, failed.call.error).second) continue;
        const bool is_harmless = !command_failed_ || failed.ended_well || is_shell(failed.launch.program);
        const auto other = loaded.find(library_family(name));
        // Two Python packages may each have a module of one name.
        const bool is_recovered = other != loaded.end() && (!has_part(name, ".cpython-") || other->second == name);
        TargetReport& report =
            reports.emplace_back(diagnose(failed, is_recovered || is_harmless || was_got_over(failed)));
        report.call = failed.call;
        if (is_of_another_call(failed.call.error, report)) report.call->error.clear();
        if (is_recovered)
            excuse(report, fmt::format("The program got {} instead.", other->second));
        else if (command_failed_ && is_harmless && is_plain_absence(report))
            excuse(report, "The program that tried it continued without it.");
        else if (command_failed_ && was_got_over(failed) && is_plain_absence(report))
            excuse(report, "The program continued loading libraries without it.");
        else if ((is_harmless || was_got_over(failed)) && has_only_a_stranger(report))
            excuse(report, "The program continued without it.");
        else if ((is_harmless || was_got_over(failed)) && OptionalParts::may_be_inactive(report) &&
                 is_inactive_part(session_, report.path))
            excuse(report, "It is an optional part of its package, and the program continued without it.");
        else
            attempts[library_family(name)].push_back(&report);
    }
    for (const auto& [family, reports_of_family] : attempts) excuse_probes(reports_of_family, command_failed_);
    // The failure nearest to the end is the likeliest cause.
    if (command_failed_) std::ranges::reverse(reports);
    return reports;
}

TargetReport FailureJudge::diagnose(const FailedOpen& failed, bool may_be_probe) {
    if (++diagnosed_ > most_diagnosed) return from_words(failed);
    if (auto absence = may_be_probe ? quick_absence(failed) : std::nullopt) return std::move(*absence);
    TargetReport report = session_.examiner.judge(session_.examiner.load(last_open_of(failed.launch))).report;
    std::erase_if(report.findings, [](const Finding& finding) { return finding.severity != Severity::error; });
    // The loader speaks of symbols only once it has found the file.
    const bool is_gone = report.kind == TargetKind::missing && has_slash(report.target) &&
                         has_part(failed.call.error, std::string(base_name(report.target)) + ": undefined symbol");
    if (!report.findings.empty() && !is_gone) return report;
    report = from_words(failed);
    report.findings[0].explanation.emplace_back(
        is_gone ? "The file has been removed since."
                : "With the files as they are now, it would load. They may have changed since.");
    return report;
}

std::optional<TargetReport> FailureJudge::quick_absence(const FailedOpen& failed) {
    const Process process = session_.loader.load(failed.launch, {.only_finds_files = true});
    if (process.stages.empty()) return std::nullopt;
    const Request& request = process.last_open();
    if (request.object != no_object || request.refused() != nullptr) return std::nullopt;
    Finding finding = session_.examiner.explain_absence(failed.launch, process);
    if (!means_absence(finding.cause)) return std::nullopt;
    return TargetReport{.target = request.name,
                        .kind = TargetKind::missing,
                        .verdict = Verdict::fails,
                        .findings = {std::move(finding)}};
}

TargetReport FailureJudge::from_words(const FailedOpen& failed) const {
    const std::string& name = failed.launch.opens.back().library;
    std::vector<LoggedFailure> said = find_failures(failed.call.error);
    if (said.empty()) said.push_back({.code = Code::not_loadable, .line = failed.call.error, .library = name});
    if (failed.call.error.empty() && !failed.launch.files->is_file(name)) said[0].code = Code::library_not_found;

    TargetReport report = from_text_alone(said[0], session_.packages);
    report.target = name;
    report.host = failed.launch.program;
    report.remarks.clear();
    report.findings[0].fixes.pop_back();  // It says to do what this is doing.
    if (said[0].code == Code::library_not_found && said[0].library == name) report.kind = TargetKind::missing;
    return report;
}

}  // namespace libdoctor
