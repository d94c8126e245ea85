#include "jobs/check/imports.h"

#include <fmt/format.h>

#include "findings/kinds.h"
#include "jobs/check/import_plan.h"
#include "jobs/check/package_health.h"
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

TargetReport judge_python(Session& session, const std::string& python) {
    Launch launch = session.base;
    launch.program = python;
    return session.examiner.judge(session.examiner.load({python, TargetKind::program, python, launch})).report;
}

}  // namespace

std::string active_python(const Settings& settings, const Sysroot& sysroot) {
    const FileTree& files = *sysroot.files();
    const auto on_path = [&](std::string_view name) { return find_on_path(files, settings.environment, name); };
    if (has_slash(settings.host)) return files.absolute(sysroot.inside(settings.host).value_or(settings.host));
    if (!settings.host.empty()) return on_path(settings.host);
    const auto in_prefix = [&](std::string_view variable) {
        const std::string_view prefix = value_of(settings.environment, variable);
        return prefix.empty() ? "" : join_path(prefix, "bin/python");
    };
    for (const std::string& python : {in_prefix("VIRTUAL_ENV"), std::string(".venv/bin/python"),
                                      in_prefix("CONDA_PREFIX"), on_path("python"), on_path("python3")})
        if (files.is_file(python) && files.read_start(python, 2).or_empty() != "#!") return files.absolute(python);
    return {};
}

bool names_python_package(Session& session, const std::string& word) {
    const FileTree& files = *session.sysroot.files();
    if (word.empty() || has_slash(word) || is_library_name(word) || files.link_status(word)) return false;
    const Target target = session.resolve(word);
    if (!target.path.empty()) return false;
    const Process process = session.loader.load(target.launch, {.only_finds_files = true});
    if (!process.stages.empty() && process.last_open().object != no_object) return false;
    const std::string python = active_python(session.settings, session.sysroot);
    return !python.empty() &&
           ImportPlan(files, session.packages, PythonPath(files, session.settings.environment, python), word).is_found;
}

void check_import(Session& session, const std::string& name, const Listener& listener) {
    using Part = ImportPlan::Part;
    const FileTree& files = *session.sysroot.files();
    const std::string python = active_python(session.settings, session.sysroot);
    if (!files.is_file(python))
        throw Error(fmt::format("no Python was found to import {} in. Name one with --host", name));
    const PythonPath search(files, session.settings.environment, python);
    const ImportPlan plan(files, session.packages, search, name);

    Inventory inventory;
    DistinctFiles seen(files);
    for (const auto& [path, part] : plan.parts) {
        const bool is_certain = part == Part::certain_module || part == Part::module_of_dependency;
        if ((is_certain || look_at(files, session.loader.store(), path).is_to_be_judged) && seen.add(path))
            inventory.items.push_back({path, true, Errno::none, python, is_certain});
    }
    std::vector<TargetReport> reports;
    sweep(session, std::move(inventory),
          {[&](TargetReport report) { reports.push_back(std::move(report)); }, listener.on_progress,
           listener.on_not_checked});
    // A package without extensions needs its Python, and nothing else.
    if (reports.empty())
        reports.push_back(plan.is_found ? judge_python(session, python)
                                        : missing_module(session, name, python, search));
    append(reports, damaged_packages(session, plan.owners));

    const auto part_of = [&](const TargetReport& report) {
        const auto found = plan.parts.find(report.target);
        if (found != plan.parts.end()) return found->second;
        return is_loud(report) ? Part::certain_module : Part::library;
    };
    std::ranges::stable_sort(reports, {}, [&](const TargetReport& report) {
        return std::tuple(part_of(report) == Part::library, !is_loud(report), part_of(report));
    });
    for (TargetReport& report : reports) {
        report.imported_for = {
            name, part_of(report) == Part::certain_module || part_of(report) == Part::module_of_dependency};
        listener.on_target(std::move(report));
    }
}

}  // namespace libdoctor
