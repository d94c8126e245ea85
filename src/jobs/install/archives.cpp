#include "jobs/install/archives.h"

#include <ranges>
#include <span>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "format/packages/appimages.h"
#include "format/packages/images.h"
#include "jobs/install/upgrade.h"
#include "jobs/install/whole_image.h"
#include "knowledge/policies.h"
#include "support/paths.h"
#include "support/text.h"
#include "sweep/sweep.h"
#include "system/disk_tree.h"

namespace libdoctor {
namespace {

std::string name_inside(const NewPackage& package, const std::string& path) {
    return package.is_destdir ? normalize(package.word + path) : package.word + "!" + join_path("/", path);
}

/// Names files by their paths inside the archive, as the sentences do already.
void rename_paths(TargetReport& report, const NewPackage& package) {
    std::vector<std::string*> paths{&report.path, &report.host};
    for (LoadedObject& object : report.objects) {
        paths.insert(paths.end(), {&object.path, &object.needed_by});
        for (Dependency& need : object.needs) paths.push_back(&need.path);
        for (Dependency& open : object.opens) paths.push_back(&open.path);
    }
    for (Finding& finding : report.findings) {
        paths.insert(paths.end(), {&finding.file, &finding.library, &finding.shared_cause});
        for (RelatedFile& related : finding.related) paths.push_back(&related.path);
    }
    if (report.bindings)
        for (SymbolBinding& binding : *report.bindings) paths.insert(paths.end(), {&binding.from, &binding.to});
    for (std::string* path : paths) *path = package.paths.shown(*path);
    report.target = name_inside(package, report.path);
}

Settings settings_for(const NewPackage& package, Settings settings) {
    if (settings.policy.empty()) settings.policy = policy_of_wheel(base_name(package.word));
    if (package.is_for_prefix) settings.root.clear();
    if (package.is_appimage) settings.environment["APPDIR"] = package.home;
    for (const std::string& directory : std::views::reverse(package.library_path))
        put_first(settings.environment, "LD_LIBRARY_PATH", directory);
    return settings;
}

/// Packages that were named together.
class PackageSweep {
public:
    PackageSweep(std::vector<NewPackage> packages, const Session& outer, const Listener& listener)
        : packages_(std::move(packages)),
          companions_(choose_companions(packages_)),
          outer_(outer),
          listener_(listener) {}

    void run() {
        for (size_t i = 0; i < packages_.size(); ++i) {
            if (const std::optional<TargetReport>& failure = packages_[i].failure)
                listener_.on_target(*failure);
            else if (packages_[i].is_image)
                sweep_image(packages_[i].word, outer_, listener_);
            else
                judge(i);
        }
    }

private:
    Sysroot system_for(const NewPackage& package, const Settings& settings) const {
        if (!package.is_for_prefix) return outer_.sysroot;
        return Sysroot(settings).with_files(prefix_on_bare_system(package.home, outer_.loader.machine().processor));
    }

    void judge(size_t i) {
        const NewPackage& package = packages_[i];
        if (package.own_report) listener_.on_target(*package.own_report);
        const Settings settings = settings_for(package, outer_.settings);
        const Sysroot system = system_for(package, settings);
        Upgrade upgrade;
        if (companions_[i] != installed_ || package.home != home_) {
            installed_ = companions_[i];
            home_ = package.home;
            installation_ = install(packages_, installed_, home_, system.files(), outer_.packages);
            if (system.is_root() && home_ == "/" && !outer_.examiner.options.observer)
                upgrade = judge_upgrade(settings, system, installation_);
        }

        Session session(settings, system.with_files(installation_.files, package.paths),
                        {.observer = outer_.examiner.options.observer});
        Inventory inventory = package.inventory;
        inventory.shipped = {.packages = installation_.packages, .own = i};
        const auto take = [&](TargetReport report) {
            rename_paths(report, package);
            if (const size_t users = std::exchange(upgrade.users, 0); users > 0)
                report.remarks.push_back(
                    fmt::format("The upgrade affects {} in the root, and breaks {}.", counted(users, "installed file"),
                                upgrade.broken.empty() ? "none" : std::to_string(upgrade.broken.size())));
            listener_.on_target(std::move(report));
        };
        sweep(session, std::move(inventory),
              {take, listener_.on_progress, [&](const NotChecked& member) {
                   listener_.on_not_checked({name_inside(package, package.paths.shown(member.path)), member.kind});
               }});
        for (TargetReport& report : upgrade.broken) listener_.on_target(std::move(report));
    }

    std::vector<NewPackage> packages_;
    std::vector<PackageSet> companions_;
    const Session& outer_;
    const Listener& listener_;

    // Mostly one installation serves for all.
    PackageSet installed_;
    std::string home_;
    Installation installation_;
};

}  // namespace

bool names_an_appimage(const std::string& word) {
    const auto disk = open_disk();
    return disk->is_file(word) && is_appimage(disk->read_start(word, 16).or_empty());
}

bool names_an_archive(const std::string& word) {
    const auto disk = open_disk();
    if (disk->is_directory(word)) return is_image(*disk, word);
    // A compressed file under a library's name is a broken library.
    return names_an_appimage(word) || (!is_library_name(word) && disk->is_file(word) &&
                                       looks_like_archive(disk->read_start(word, 512).or_empty()));
}

bool is_not_installed(const std::string& word, const Sysroot& sysroot) {
    return names_an_archive(word) || (!sysroot.inside(word) && open_disk()->is_directory(word));
}

void sweep_packages(const std::vector<std::string>& words, const Session& session, const Listener& listener) {
    PackageReader reader(session.settings);
    std::vector<NewPackage> waiting;
    for (const std::string& word : words) {
        waiting.push_back(reader.read(word));
        if (waiting[0].installer.empty() || waiting.size() == most_packages_together)
            PackageSweep(std::exchange(waiting, {}), session, listener).run();
    }
    PackageSweep(std::move(waiting), session, listener).run();
}

}  // namespace libdoctor
