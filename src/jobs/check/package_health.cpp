#include "jobs/check/package_health.h"

#include "diagnose/advice/advice.h"
#include "environment/python/imports.h"
#include "judge/exclusions.h"

namespace libdoctor {
namespace {

TargetReport report_of(Session& session, Finding finding) {
    const std::string path = finding.file;
    const bool is_there = session.sysroot.files()->is_file(path);
    Target target{.word = path,
                  .kind = is_there ? TargetKind::script : TargetKind::missing,
                  .path = path,
                  .launch = {.files = session.sysroot.files(), .in_root = session.sysroot.is_root()},
                  .failure = std::move(finding)};
    return session.examiner.judge({std::move(target)}).report;
}

}  // namespace

std::vector<TargetReport> damaged_packages(Session& session, const std::vector<const InstalledPackage*>& packages) {
    const FileTree& files = *session.sysroot.files();
    const PythonImports imports(files);
    const CommandSite site{files, session.settings.environment,
                           session.loader.machine().user != 0 && !session.sysroot.is_root()};
    const auto is_imported = [&](const std::string& path) {
        const auto place = python_place_of(path);
        if (!place || !imports.of(place->site, place->package).certain.contains(place->module)) return false;
        // A script of the same name may stand in for it.
        return !files.is_file(join_path(place->site, replace_all(place->module, ".", "/") + ".py"));
    };
    std::vector<TargetReport> reports;
    for (const InstalledPackage* package : packages) {
        if (package->contents().installer != Installer::this_manager) continue;
        if (const auto [pips, path] = pip_package_over(session.packages, *package); pips != nullptr) {
            reports.push_back(report_of(session, installed_twice(site, *package, *pips, path)));
            continue;
        }
        std::vector<std::string> lost;
        for (const std::string& path : package->contents().files)
            if (is_library_name(path) && !files.link_status(path) &&
                !fits_any_pattern(session.settings.excluded, path, "/"))
                lost.push_back(path);
        if (lost.empty()) continue;
        std::ranges::stable_partition(lost, is_imported);
        Finding finding = lost_files(site, *package, lost);
        if (is_imported(lost[0])) finding.severity = Severity::error;
        reports.push_back(report_of(session, std::move(finding)));
    }
    return reports;
}

std::vector<TargetReport> health_of_environment(Session& session, const std::string& directory) {
    const FileTree& files = *session.sysroot.files();
    const std::string prefix = files.resolved(directory);
    if (!is_environment(files, prefix)) return {};
    std::vector<TargetReport> reports = damaged_packages(session, session.packages.of_environment(prefix));
    if (const std::optional<Move>& move = session.packages.move_of_environment(prefix)) {
        Finding finding = moved_environment(session.packages, *move);
        // The scripts of a copy still start, with the original's interpreter.
        if (files.is_file(move->former_prefix + "/bin/" + std::string(base_name(move->interpreter))))
            finding.severity = Severity::note;
        reports.push_back(report_of(session, std::move(finding)));
    }
    return reports;
}

}  // namespace libdoctor
