#include "diagnose/examiner.h"

#include <fmt/format.h>

#include "diagnose/diagnosis.h"
#include "diagnose/dyld_advice.h"
#include "diagnose/faults.h"
#include "diagnose/listing.h"
#include "diagnose/packages.h"
#include "diagnose/plugins.h"
#include "diagnose/policy.h"
#include "diagnose/slices.h"
#include "diagnose/trial.h"
#include "libdoctor/check.h"
#include "loader/kernel.h"
#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {
namespace {

/// Fills in where the target is, which for a bare name only the search has shown.
void locate(TargetReport& report, const Inquiry& inquiry) {
    const Process& process = inquiry.process;
    if (process.start == Start::static_program && report.kind == TargetKind::program)
        report.kind = TargetKind::static_program;
    if (report.kind != TargetKind::library || process.stages.empty()) return;

    const Request& request = process.last_open();
    if (request.object != no_object && report.path.empty()) report.path = process[request.object].path;
    if (request.refused() != nullptr) report.path = inquiry.files().absolute(request.refused()->path);
    if (request.object == no_object && !inquiry.files().status(report.path)) {
        report.kind = TargetKind::missing;
        report.path.clear();
    }
}

void add_remarks(TargetReport& report, const Inquiry& inquiry, const Diagnosis& diagnosis) {
    const Process& process = inquiry.process;
    if (process.start == Start::unknown_interpreter)
        report.remarks.emplace_back("Its loader is neither glibc's nor musl's, so what that would do is unknown.");
    if (process.runtime && process.runtime->is_assumed)
        report.remarks.push_back(
            fmt::format("There is no loader here, so {}'s usual rules were assumed.", name_of(process.runtime->libc)));
    if (process.start == Start::dynamic) append(report.remarks, dyld_remarks(inquiry));
    if (!diagnosis.provided.empty())
        report.remarks.push_back(
            fmt::format("{} is to be supplied at run time, and what comes from there was not checked.",
                        listed(diagnosis.provided)));
    if (!diagnosis.unseen.empty())
        report.remarks.push_back(
            fmt::format("It leaves {} to whatever else is in the process, and nothing that can be seen has that. "
                        "--host and --sdk show more.",
                        listed(diagnosis.unseen)));
    if (process.runtime && !inquiry.launch.in_root && !inquiry.launch.is_macos() &&
        !runs_on(process.runtime->architecture, inquiry.loader.machine()))
        report.remarks.push_back(fmt::format("It is for {}, so this machine needs an emulator to run it.",
                                             process.runtime->architecture.name()));
    if (diagnosis.left_to_host > 0)
        report.remarks.push_back(fmt::format(
            "It leaves part of what it needs to {}, and no such host was found. To check that too, name the program "
            "with --host.",
            inquiry.plugin_of == nullptr ? "the program that it was linked for" : inquiry.plugin_of->name));
}

Verdict verdict_of(const Process& process, const Diagnosis& diagnosis) {
    if (diagnosis.has_error()) return Verdict::fails;
    if (process.start == Start::unknown_interpreter || !diagnosis.unseen.empty() || !diagnosis.provided.empty())
        return Verdict::unknown;
    return diagnosis.left_to_host > 0 ? Verdict::needs_host : Verdict::loads;
}

}  // namespace

Examiner::Examiner(Settings settings, Site site)
    : settings_(std::move(settings)),
      site_(std::move(site)),
      loader_(this_machine()),
      surroundings_(search_directories()) {
    validate_policy(settings_);
}

std::vector<std::string> Examiner::search_directories() const {
    std::vector<std::string> directories;
    for (const std::string& given : settings_.search) {
        const auto directory = site_.inside(given);
        if (!directory || !site_.files()->is_directory(*directory))
            throw Error(fmt::format("{} is not a directory{}, so it cannot be searched", given,
                                    site_.is_root() ? " in the root" : ""));
        directories.push_back(site_.files()->tidy(*directory));
    }
    return directories;
}

Loaded Examiner::load(Target target) {
    Loaded loaded{std::move(target)};
    if (loaded.target.failure) return loaded;
    loaded.process = loader_.load(loaded.target.launch);
    const ObjectId id = Inquiry{loader_, surroundings_, loaded.target.launch, loaded.process}.target();
    if (loaded.target.kind != TargetKind::library || id == no_object) return loaded;

    const bool has_host = !loaded.target.launch.program.empty();
    if (has_host || has_abi_tag(loaded.process[id].path) || !loads(loaded.process))
        loaded.plugin_of = recognise_plugin(loaded.process, id);
    if (loaded.plugin_of != nullptr && !has_host) move_into_host(loaded, id);
    return loaded;
}

// Of several possible hosts the first in which it loads counts, and failing that the likeliest.
void Examiner::move_into_host(Loaded& loaded, ObjectId plugin) {
    std::optional<std::pair<Launch, Process>> chosen;
    for (Launch& launch : launches_in_hosts(loader_, loaded.target.launch, loaded.process[plugin], *loaded.plugin_of)) {
        Process process = loader_.load(launch);
        // A host that was only assumed is not under check, so its own signature is beside the point.
        std::erase_if(process.refusals, [&](const Refusal& refusal) {
            return refusal.flaw == Flaw::stale_signature &&
                   std::ranges::none_of(process.stages.back().members,
                                        [&](ObjectId id) { return process[id].path == refusal.path; });
        });
        const bool is_whole = loads(process);
        const auto is_hosts_own = [&](const Request& request) { return is_unmet(request) && request.stage == 0; };
        if (process.start != Start::dynamic || std::ranges::any_of(process.requests, is_hosts_own)) continue;
        if (is_whole || !chosen) chosen.emplace(std::move(launch), std::move(process));
        if (is_whole) break;
    }
    if (!chosen) return;
    std::tie(loaded.target.launch, loaded.process) = std::move(*chosen);
    loaded.target.is_host_assumed = true;
}

Examination Examiner::judge(const Loaded& loaded, const std::string& question) {
    Examination result = judge_slice(loaded, question);
    if (loaded.target.other_slices.empty()) return result;
    std::vector<TargetReport> reports{std::move(result.report)};
    for (const Architecture& architecture : loaded.target.other_slices) {
        // A host that was found for one slice may not have the other.
        const FilePointer host =
            loader_.store().open(*loaded.target.launch.files, loaded.target.launch.program).or_empty();
        if (host && host->slice_for(architecture) == nullptr) {
            reports[0].remarks.push_back(
                fmt::format("Its {} slice was not judged, as the host has none.", architecture.name()));
            continue;
        }
        Target other = loaded.target;
        other.launch.architecture = architecture;
        Examination more = judge_slice(load(std::move(other)), question);
        reports.push_back(std::move(more.report));
        append(result.repairs, std::move(more.repairs));
    }
    result.report = fold_slices(std::move(reports));
    return result;
}

Examination Examiner::judge_slice(const Loaded& loaded, const std::string& question) {
    const Target& target = loaded.target;
    Examination result{{.target = target.word, .path = target.path, .kind = target.kind, .remarks = target.remarks}};
    TargetReport& report = result.report;
    report.machine = describe_machine(loader_.machine(), target.launch.environment, settings_.rank);
    if (target.kind == TargetKind::script)
        report.objects.push_back({std::string(base_name(target.path)), target.path, "path"});
    if (target.failure) {
        report.verdict = Verdict::fails;
        report.findings = {*target.failure};
        return result;
    }

    const Process& process = loaded.process;
    const Inquiry inquiry{loader_, surroundings_, target.launch, process, loaded.plugin_of};
    if (target.launch.is_macos()) report.architectures = {target.launch.architecture.name()};
    if (target.kind == TargetKind::library) report.host = target.launch.program;
    if (target.is_host_assumed)
        report.remarks.push_back(
            fmt::format("It is a plugin for {}, and {} was assumed as its host. --host names another.",
                        loaded.plugin_of->name, report.host));
    Diagnosis diagnosis = diagnose(inquiry);

    locate(report, inquiry);
    add_remarks(report, inquiry, diagnosis);
    report.verdict = verdict_of(process, diagnosis);
    append(diagnosis.drafts, policy_violations(inquiry, settings_));
    std::ranges::stable_sort(diagnosis.drafts, std::greater(),
                             [](const Draft& draft) { return draft.finding.severity; });
    for (const Draft& draft : diagnosis.drafts)
        if (draft.repair && draft.finding.severity == Severity::error) result.repairs.push_back(*draft.repair);
    report.findings = settle(inquiry, std::move(diagnosis.drafts));
    append(report.objects, list_objects(inquiry));
    if (target.kind == TargetKind::script && report.objects.size() > 1) {
        report.objects[0].needs = {{report.objects[1].name, report.objects[1].path}};
        report.objects[1].via = name_of(Via::interpreter);
        report.objects[1].needed_by = target.path;
    }
    if (settings_.bindings) report.bindings = list_bindings(inquiry);
    if (!question.empty()) report.why = answer_why(inquiry, question);
    return result;
}

std::vector<Finding> Examiner::settle(const Inquiry& inquiry, Drafts drafts) {
    std::vector<Finding> findings = try_fixes(inquiry, std::move(drafts));
    name_packages(packages_, inquiry.files(), findings);
    return findings;
}

}  // namespace libdoctor
