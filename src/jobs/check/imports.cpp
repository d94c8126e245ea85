#include "jobs/check/imports.h"

#include <fmt/format.h>

#include "environment/python/discovery.h"
#include "environment/python/search_path.h"
#include "findings/kinds.h"
#include "jobs/check/import_plan.h"
#include "jobs/check/node_packages.h"
#include "jobs/check/package_health.h"
#include "knowledge/libraries.h"
#include "sweep/sweep.h"

namespace libdoctor {
namespace {

TargetReport missing_module(Session& session, const std::string& name, const std::string& python,
                            const PythonPath& search) {
    const FileTree& files = *session.sysroot.files();
    Finding finding{
        .code = Code::library_not_found,
        .cause = Cause::absent,
        .file = name,
        .library = name,
        .message = fmt::format("{} has no module {}", python, name),
        .fixes = {{FixKind::install, "Install its package with this Python, or name another Python with --host"}},
        .searched = search.sites(),
        .headline = "there is no such module"};
    for (const std::string& site : search.sites())
        for (std::string& other :
             files.glob(normalize(site + "/../../python3*/site-packages/") + "/" + name.substr(0, name.find('.'))))
            if (!is_within(files.resolved(other), site) && finding.related.empty()) {
                finding.explanation = {fmt::format("It was installed for another Python, at {}, and this one is {}.",
                                                   other, search.version())};
                finding.related = {{std::move(other), Role::candidate}};
            }
    return session.examiner
        .judge({{.word = name, .kind = TargetKind::missing, .launch = session.base, .failure = finding}})
        .report;
}

TargetReport judge_interpreter(Session& session, const std::string& path) {
    return session.examiner
        .judge(session.examiner.load({path, TargetKind::program, path, session.launch_of_program(path)}))
        .report;
}

/// A package whose library is loaded may open more of its own by name, so all of it counts.
std::vector<const InstalledPackage*> packages_used(Session& session, const ImportPlan& plan,
                                                   const std::vector<TargetReport>& reports) {
    std::vector<const InstalledPackage*> packages = plan.packages;
    std::set<std::string_view> paths;
    for (const TargetReport& report : reports) {
        const auto part = plan.parts.find(report.target);
        if (part != plan.parts.end() && part->second == Need::optional) continue;
        for (const LoadedObject& object : report.objects)
            if (!is_part_of_libc(object.name) && paths.insert(object.path).second)
                if (const InstalledPackage* owner = session.packages.installed_owner_of(object.path))
                    add_once(packages, owner);
    }
    return packages;
}

}  // namespace

std::string active_python(const Settings& settings, const Sysroot& sysroot) {
    return settings.host.empty() ? find_python(*sysroot.files(), settings.environment)
                                 : find_host(settings.host, settings.environment, sysroot);
}

std::vector<ImportPlan> plan_imports(Session& session, const std::string& name) {
    const FileTree& files = *session.sysroot.files();
    const std::string python = active_python(session.settings, session.sysroot);
    const bool is_node_named = base_name(session.settings.host).starts_with("node");
    std::vector<ImportPlan> plans;
    const auto add = [&](std::optional<ImportPlan> plan) {
        if (plan) plans.push_back(std::move(*plan));
    };
    if (!is_node_named && files.is_file(python)) add(plan_python_import(session, python, name));
    if (session.settings.host.empty() || is_node_named) add(plan_node_import(session, name, files.working_directory()));
    if (session.settings.host.empty()) add(plan_r_import(session, name));
    return plans;
}

void check_import(Session& session, const std::string& name, const ImportPlan& plan, const Listener& listener) {
    const FileTree& files = *session.sysroot.files();
    Inventory inventory;
    DistinctFiles seen(files);
    const bool is_for_windows =
        plan.interpreter.empty() ? host_system() == "Windows" : lowercase(plan.interpreter).ends_with(".exe");
    const auto may_be_loaded = [&](const std::string& path) {
        const Classification kind = look_at(files, session.loader.store(), path);
        return is_for_windows ? kind.passed_over == NotCheckedKind::windows : kind.is_to_be_judged;
    };
    for (const auto& [path, need] : plan.parts)
        if ((need >= Need::conditional || may_be_loaded(path)) && seen.add(path))
            inventory.items.push_back({.word = path,
                                       .from_directory = true,
                                       .host = plan.is_host || is_for_windows ? plan.interpreter : "",
                                       .need = need,
                                       .size = files.status(path).or_empty().size});

    inventory.has_damaged_package = [&] {
        return std::ranges::any_of(package_faults(session, plan.packages, "/"), is_loud);
    };
    std::vector<TargetReport> loaded;
    sweep(session, std::move(inventory),
          {[&](TargetReport report) { loaded.push_back(std::move(report)); }, listener.on_progress,
           [](const NotChecked&) {}});
    const auto need_of = [&](const TargetReport& report) {
        const auto part = plan.parts.find(report.target);
        return part == plan.parts.end() ? Need::always : part->second;
    };
    if (!plan.interpreter.empty())
        if (TargetReport report = judge_interpreter(session, plan.interpreter);
            loaded.empty() || report.verdict == Verdict::fails)
            loaded.insert(loaded.begin(), std::move(report));
    // The package that was asked about goes before its dependencies.
    const std::string own = "/" + name.substr(0, name.find('.')) + "/";
    std::ranges::stable_sort(loaded, std::greater(), [&](const TargetReport& report) {
        return std::tuple(is_loud(report), is_loud(report) && report.findings[0].code == Code::bad_file,
                          has_part(report.target, own), need_of(report));
    });

    std::vector<TargetReport> reports = package_faults(session, packages_used(session, plan, loaded), "/");
    const bool has_lost_files = std::ranges::any_of(reports, [](const TargetReport& report) {
        return is_loud(report) && report.findings[0].cause == Cause::missing_file;
    });
    for (const Finding& finding : plan.faults)
        if (finding.cause != Cause::not_built || !has_lost_files) reports.push_back(report_of(session, finding));

    // A file that fails for the damage tells more of it than the records do.
    std::set<std::string> told;
    for (const TargetReport& report : loaded)
        if (is_loud(report)) told.insert(report.findings[0].headline);
    std::erase_if(reports, [&](const TargetReport& report) {
        return !report.findings[0].headline.empty() && told.contains(report.findings[0].headline);
    });
    const bool fails = std::ranges::any_of(loaded, is_loud) || !plan.faults.empty();
    const auto notes = std::ranges::stable_partition(reports, is_loud);
    reports.insert(notes.begin(), std::make_move_iterator(loaded.begin()), std::make_move_iterator(loaded.end()));
    if (!plan.unseen.empty())
        reports.push_back(
            {.target = name,
             .kind = TargetKind::script,
             .verdict = Verdict::unknown,
             .remarks = {fmt::format("{}. To find out, run the import under libdoctor run.", plan.unseen)}});
    if (reports.empty()) reports.push_back({.target = name});
    for (TargetReport& report : reports) {
        report.imported_for = {name, plan.parts.contains(report.target) ? need_of(report) >= Need::conditional : fails};
        listener.on_target(std::move(report));
    }
}

void check_import(Session& session, const std::string& name, const Listener& listener) {
    const FileTree& files = *session.sysroot.files();
    const std::vector<ImportPlan> plans = plan_imports(session, name);
    for (const ImportPlan& plan : plans) check_import(session, name, plan, listener);
    if (!plans.empty()) return;
    const std::string python = active_python(session.settings, session.sysroot);
    if (!files.is_file(python))
        throw Error(fmt::format("no Python was found to import {} in. Name one with --host", name));
    TargetReport report =
        missing_module(session, name, python, PythonPath(files, session.settings.environment, python));
    report.imported_for = {name, true};
    listener.on_target(std::move(report));
}

}  // namespace libdoctor
