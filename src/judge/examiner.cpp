#include "judge/examiner.h"

#include <utility>

#include <fmt/format.h>

#include "diagnose/advice/advice.h"
#include "diagnose/core/rule.h"
#include "diagnose/core/search_paths.h"
#include "diagnose/core/unresolved.h"
#include "diagnose/diagnosis.h"
#include "diagnose/files/files.h"
#include "diagnose/gpu/gpu.h"
#include "diagnose/hazards/hazards.h"
#include "diagnose/hosts/plugins.h"
#include "diagnose/hosts/refusals.h"
#include "diagnose/policy/policy.h"
#include "diagnose/policy/undeclared.h"
#include "diagnose/search/failed_search.h"
#include "diagnose/verify_fixes.h"
#include "environment/python/search_path.h"
#include "findings/kinds.h"
#include "judge/listing.h"
#include "judge/remarks.h"
#include "judge/severity.h"
#include "judge/shared_faults.h"
#include "judge/slices.h"
#include "libdoctor/error.h"
#include "support/escape.h"
#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {
namespace {

/// Fills in where the target is, which for a bare name only the search has shown.
void locate(TargetReport& report, const Context& context) {
    const Process& process = context.process;
    if (process.start == Start::static_program && report.kind == TargetKind::program)
        report.kind = TargetKind::static_program;
    if (report.kind != TargetKind::library || process.stages.empty()) return;

    const Request& request = process.last_open();
    if (request.object != no_object && report.path.empty()) report.path = process[request.object.value()].path;
    if (request.refused() != nullptr) report.path = context.files().absolute(request.refused()->path);
    if (request.object == no_object && !context.files().status(report.path)) {
        report.kind = TargetKind::missing;
        report.path.clear();
    }
}

/// Returns whether there were any.
bool drop_faults_of_host(Drafts& drafts, const Context& context) {
    const Process& process = context.process;
    const auto is_of_plugin = [&](const Finding& finding) {
        const auto is_it = [&](const Object& object) { return object.stage > 0 && object.path == finding.file; };
        const auto is_its_need = [&](const Request& request) {
            return request.stage > 0 && is_unmet(request) &&
                   (request.name == finding.library ||
                    (request.refused() != nullptr &&
                     context.files().absolute(request.refused()->path) == finding.file));
        };
        return std::ranges::any_of(process.objects, is_it) || std::ranges::any_of(process.requests, is_its_need) ||
               std::ranges::any_of(process.stages.back().members,
                                   [&](ObjectId id) { return process[id].path == finding.file; });
    };
    return std::erase_if(drafts, [&](const Draft& draft) {
               return draft.finding.severity == Severity::error && !is_of_plugin(draft.finding);
           }) > 0;
}

Verdict verdict_of(const Process& process, const Diagnosis& diagnosis) {
    if (diagnosis.has_error()) return Verdict::fails;
    if (process.start == Start::unknown_interpreter || !diagnosis.unseen.empty() || !diagnosis.provided.empty())
        return Verdict::unknown;
    return diagnosis.left_to_host > 0 ? Verdict::needs_host : Verdict::loads;
}

Draft draft_of(const Finding& finding) {
    Draft draft{finding};
    for (Fix& fix : std::exchange(draft.finding.fixes, {})) draft.propose(std::move(fix));
    return draft;
}

void link_script_to_program(TargetReport& report, const Target& script) {
    if (report.objects.size() < 2) return;
    report.objects[0].needs = {{report.objects[1].name, report.objects[1].path}};
    if (!script.is_wrapper) report.objects[1].via = name_of(Via::interpreter);
    report.objects[1].needed_by = script.path;
}

std::vector<std::string> search_directories(const Settings& settings, const Sysroot& sysroot) {
    std::vector<std::string> directories;
    for (const std::string& given : settings.search) {
        const auto directory = sysroot.inside(given);
        if (!directory || !sysroot.files()->is_directory(*directory))
            throw Error(fmt::format("{} is not a directory{}, so it cannot be searched", given,
                                    sysroot.is_root() ? " in the root" : ""));
        directories.push_back(sysroot.files()->tidy(*directory));
    }
    return directories;
}

}  // namespace

Examiner::Examiner(const Settings& settings, const Sysroot& sysroot, Loader& loader, const InstalledPackages& packages,
                   ExaminerOptions its_options)
    : options(std::move(its_options)),
      settings_(settings),
      archive_(sysroot.archive()),
      loader_(loader),
      packages_(packages),
      nearby_(search_directories(settings, sysroot)),
      gpu_(*sysroot.files(), settings) {
    validate_policy(settings_);
}

Context Examiner::context_of(const Launch& launch, const Process& process, const HostKind* plugin_of) {
    return {loader_, nearby_, packages_, archive_, hazards_, launch, process, plugin_of, false, false, &gpu_};
}

Loaded Examiner::load(Target target) {
    Loaded loaded{std::move(target)};
    if (loaded.target.failure) return loaded;
    loaded.process = loader_.load(loaded.target.launch);
    const MaybeObject found = target_of(loaded.target.launch, loaded.process);
    loaded.plugin_of = loaded.target.assumed_host;
    if (loaded.target.kind != TargetKind::library || found == no_object || loaded.plugin_of != nullptr ||
        !on_unix.has(loaded.target.launch.platform()))
        return loaded;
    const ObjectId id = found.value();

    const bool has_host = !loaded.target.launch.program.empty();
    if (has_host || has_abi_tag(loaded.process[id].path) || !loads(loaded.process))
        loaded.plugin_of = recognise_plugin(loaded.process, id);
    if (loaded.plugin_of == nullptr || has_host || loaded.target.launch.assumes_system) return loaded;
    if (auto placement = in_known_host(loader_, loaded.target.launch, loaded.process[id], *loaded.plugin_of)) {
        loaded.target.launch = std::move(placement->launch);
        loaded.target.assumed_host = loaded.plugin_of;
        loaded.process = std::move(placement->process);
    }
    return loaded;
}

Examination Examiner::judge(const Loaded& loaded, const std::string& question) {
    Examination result = judge_slice(loaded, question);
    if (loaded.target.other_slices.empty()) return result;
    std::vector<TargetReport> reports{std::move(result.report)};
    for (const Architecture& architecture : loaded.target.other_slices) {
        // A host that was found for one slice may not have the other.
        const FilePointer host =
            loader_.store().open(*loaded.target.launch.files, loaded.target.launch.program).or_empty();
        if (host && host->binary_for(architecture) == nullptr) {
            reports[0].remarks.push_back(
                fmt::format("Its {} slice was not checked, as the host has none.", architecture.name()));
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
    report.machine = describe_machine(loader_.machine(), *target.launch.environment, settings_.rank);
    if (target.kind == TargetKind::script)
        report.objects.push_back({std::string(base_name(target.path)), target.path, "path"});
    if (target.failure) {
        Draft draft = draft_of(*target.failure);
        report.verdict = draft.finding.severity == Severity::error ? Verdict::fails : Verdict::unknown;
        report.findings = finish(context_of(target.launch, loaded.process), {std::move(draft)});
        return result;
    }

    const Process& process = loaded.process;
    Context context = context_of(target.launch, process, loaded.plugin_of);
    context.is_inferred = target.is_inferred;
    context.shipped = target.shipped;

    if (target.left_to_host) context.left_to_host = &*target.left_to_host;
    if (target.launch.platform().has_slices) report.architectures = {target.launch.architecture.name()};
    if (target.kind == TargetKind::library) report.host = target.launch.program;
    if (target.assumed_host != nullptr)
        report.remarks.push_back(
            fmt::format("It is a plugin for {}, and {} was assumed as its host. --host names another.",
                        target.assumed_host->name, context.shown(report.host)));
    if (options.observer && context.target() != no_object) options.observer(context);
    const SharedFaults::Inherited inherited =
        target.shared_faults == nullptr || target.is_host_a_target ||
                (target.left_to_host && target.left_to_host->excuses_something())
            ? SharedFaults::Inherited()
            : target.shared_faults->inherit(
                  context, [&](const Launch& launch, const Process& alone) { return own_errors(launch, alone); });
    context.diagnosed_elsewhere = &inherited.files;
    Diagnosis diagnosis = diagnose(context);

    locate(report, context);
    add_remarks(report, context, diagnosis);
    const bool has_broken_host = target.is_host_a_target && drop_faults_of_host(diagnosis.drafts, context);
    if (has_broken_host)
        report.remarks.push_back(
            fmt::format("{} does not load, which is reported as that program's fault.", context.shown(report.host)));
    report.verdict = inherited.findings.empty() ? verdict_of(process, diagnosis) : Verdict::fails;
    if (has_broken_host && report.verdict == Verdict::loads) report.verdict = Verdict::needs_host;
    if (!target.unseen.empty() && report.verdict != Verdict::fails) {
        report.verdict = Verdict::unknown;
        report.remarks.push_back(
            fmt::format("It could not be followed to its end: {}. To find out, run: libdoctor run -- {}", target.unseen,
                        shell_path(context.shown(target.path))));
    }
    if (std::optional<Draft> draft = unmarked_program(context, target.is_in_tree && on_unix.has(context.platform()))) {
        if (draft->finding.severity == Severity::error) report.verdict = Verdict::fails;
        diagnosis.drafts.push_back(std::move(*draft));
    }
    append(diagnosis.drafts, policy_violations(context, settings_));
    if (!limits_libraries(settings_) && on_unix.has(context.platform()))
        append(diagnosis.drafts, undeclared_dependencies(context));
    if (!settings_.max_versions.empty()) families_.add(process);
    sort_by_severity(diagnosis.drafts);
    for (const Draft& draft : diagnosis.drafts)
        if (draft.repair && draft.finding.severity == Severity::error) result.repairs.push_back(*draft.repair);
    report.findings = finish(context, std::move(diagnosis.drafts), target.is_in_tree);

    append(report.findings, inherited.findings);
    sort_by_severity(report.findings);
    if (const auto unread = packages_.unreadable_records(); !unread.empty() && !report.findings.empty())
        report.remarks.push_back(
            fmt::format("This build of libdoctor cannot read {}, so they were not checked.", listed(unread)));
    append(report.objects, list_objects(context, diagnosis.opened_by_name, !options.is_brief));
    if (target.kind == TargetKind::script) link_script_to_program(report, target);
    if (settings_.bindings) report.bindings = list_bindings(context);
    if (!question.empty()) report.why = answer_why(context, question);
    return result;
}

std::vector<Finding> Examiner::own_errors(const Launch& launch, const Process& process) {
    Context context = context_of(launch, process);
    std::set<FileId> others;
    for (ObjectId id = 0; id < process.objects.size(); ++id)
        if (id != context.target()) others.insert(process[id].file->status.id);
    context.diagnosed_elsewhere = &others;
    Drafts drafts = diagnose(context).drafts;
    std::erase_if(drafts, [](const Draft& draft) { return draft.finding.severity != Severity::error; });
    return finish(context, std::move(drafts));
}

TargetReport Examiner::judge_conflicts(const Launch& launch, const Process& process, std::set<FindingId>& known) {
    const Context context = context_of(launch, process);
    TargetReport report{.target = launch.opens.back().library,
                        .host = launch.program,
                        .objects = list_objects(context),
                        .machine = describe_machine(loader_.machine(), *launch.environment, settings_.rank)};
    if (context.target() == no_object || std::ranges::any_of(process.requests, is_unmet)) {
        report.verdict = Verdict::unknown;
        report.remarks = {
            "Some files that were loaded are gone or have changed, so what came after them was not checked."};
        return report;
    }
    report.path = process[context.target().value()].path;
    Drafts drafts = hosts_refusals(context);
    append(drafts, find_gpu_faults(context));
    append(drafts, find_hazards(context, Hazards::conflicts));
    std::erase_if(drafts,
                  [&](const Draft& draft) { return !known.insert(identity_of(draft.finding).in_any_target()).second; });
    report.findings = finish(context, std::move(drafts));
    if (!report.findings.empty() && report.findings[0].severity == Severity::error) report.verdict = Verdict::fails;
    return report;
}

Finding Examiner::explain_absence(const Launch& launch, const Process& process) {
    return missing_library(context_of(launch, process), process.last_open()).finding;
}

std::vector<std::string> Examiner::libraries_that_may_have(const Launch& launch, std::string_view symbol) {
    const Process process = loader_.load(launch, {.only_finds_files = true});
    std::vector<std::string> paths;
    if (process.start != Start::dynamic) return paths;
    const Context context = context_of(launch, process);
    for (NearbyResults::File& file :
         nearby_.survey(context, main_program, Reach::likely).libraries_with(context, std::array{SymbolName(symbol)}))
        paths.push_back(std::move(file.path));
    return paths;
}

std::vector<Finding> Examiner::finish(const Context& context, Drafts drafts, bool is_in_tree) {
    advise_reader(context, drafts);
    for (Draft& draft : drafts) {
        if (const std::string_view reason = reason_for_note(draft.finding, context, is_in_tree); !reason.empty()) {
            draft.finding.severity = Severity::note;
            draft.explain(std::string(reason));
        }
        if (options.is_brief && context.target() != no_object && draft.finding.severity == Severity::note)
            draft.proposals.clear();
    }
    std::vector<Finding> findings = verify_fixes(context, std::move(drafts));
    for (Finding& finding : findings) {
        if (finding.severity == Severity::note) continue;
        if (!finding.package) finding.package = packages_.name_of_owner(finding.file);
        for (RelatedFile& related : finding.related) related.package = packages_.name_of_owner(related.path);
    }
    sort_by_severity(findings);
    return findings;
}

}  // namespace libdoctor
