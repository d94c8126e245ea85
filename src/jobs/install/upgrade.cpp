#include "jobs/install/upgrade.h"

#include "judge/exclusions.h"
#include "support/parallel.h"
#include "sweep/folders.h"
#include "sweep/sweep.h"

namespace libdoctor {
namespace {

std::vector<Item> installed_users(Session& before, const Installation& installation) {
    const FileTree& files = *before.sysroot.files();
    std::vector<std::string> paths = files_under(files, "/");
    const auto is_user = [&](const std::string& path) {
        if (files.read_link(path) || !look_at(files, before.loader.store(), path).is_to_be_judged ||
            installation.files->status(path).or_empty().id != files.status(path).or_empty().id ||
            fits_any_pattern(before.settings.excluded, path, "/"))
            return false;
        const FilePointer file = before.loader.store().open(files, path).or_empty();
        return file && file->any_binary() != nullptr &&
               std::ranges::any_of(file->any_binary()->needed_names(), [&](std::string_view name) {
                   return installation.changed_libraries.contains(base_name(name));
               });
    };
    for_each_in_parallel(paths.size(), 1, [&](size_t i) {
        if (!is_user(paths[i])) paths[i].clear();
    });
    std::vector<Item> users;
    for (std::string& path : paths)
        if (!path.empty()) users.push_back({std::move(path)});
    return users;
}

}  // namespace

Upgrade judge_upgrade(const Settings& settings, const Sysroot& root, const Installation& installation) {
    if (installation.changed_libraries.empty()) return {};
    Session before(settings, root);
    const std::vector<Item> users = installed_users(before, installation);
    std::map<std::string, std::set<FindingId>> known;
    sweep(before, {users}, {[&](const TargetReport& report) {
              for (const Finding& finding : report.findings) known[report.target].insert(identity_of(finding));
          }});

    Upgrade upgrade{users.size()};
    Session after(settings, root.with_files(installation.files, ArchivePaths("/", "/", {})));
    sweep(after, {users}, {[&](TargetReport report) {
              std::erase_if(report.findings, [&](const Finding& finding) {
                  return finding.severity != Severity::error || known[report.target].contains(identity_of(finding));
              });
              report.remarks.emplace_back("It is installed in the root, and has this fault only after the upgrade.");
              if (!report.findings.empty()) upgrade.broken.push_back(std::move(report));
          }});
    return upgrade;
}

}  // namespace libdoctor
