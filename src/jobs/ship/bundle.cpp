#include "jobs/ship/bundle.h"

#include <fmt/format.h>

#include "jobs/check/archives.h"
#include "jobs/check/check.h"
#include "jobs/check/sweep.h"
#include "jobs/diff/saved_reports.h"
#include "jobs/fix/rewrite.h"
#include "jobs/ship/arrangement.h"
#include "jobs/ship/bundle_list.h"
#include "knowledge/libraries.h"
#include "libdoctor/error.h"
#include "loader/abi.h"
#include "system/disk_tree.h"
#include "system/layered_tree.h"

namespace libdoctor {
namespace {

bool names_a_report(const std::string& word) {
    return open_disk()->is_file(word) && (word.ends_with(".json") || *open_disk()->read_start(word, 1) == "{");
}

std::vector<TargetReport> read_run_report(const std::string& path) {
    std::vector<TargetReport> targets;
    for (SavedReport& report : load_saved_reports(path)) append(targets, std::move(report.targets));
    return targets;
}

/// The command of a run, and the programs in it that opened something.
std::vector<std::string> programs_of(const std::vector<TargetReport>& run) {
    std::vector<std::string> programs;
    if (run.at(0).kind != TargetKind::script) programs.push_back(run[0].path);
    for (const TargetReport& target : run)
        if (target.call && !target.call->failed) add_once(programs, target.host);
    return programs;
}

class Bundler {
public:
    Bundler(const Settings& settings, const BundleOptions& options)
        : session_(settings), options_(options), destination_(open_disk()->resolved(options.output)) {}

    std::pair<Report, Bundle> run(const std::vector<std::string>& words) {
        require_replaceable(destination_);
        const Report originals = judge_originals(words);
        if (count_findings(originals, Severity::error) > 0)
            return {originals, {.directory = options_.output, .obstacle = "what is to be bundled does not load here"}};
        cargo_ = gather_cargo(originals.targets, session_, options_.standalone);
        if (cargo_.entries.empty()) throw Error("there is nothing to bundle");
        arrangement_ = options_.standalone ? arrange_as_root(cargo_) : arrange_to_move(cargo_);

        Bundle bundle{.directory = options_.output,
                      .left_to_system = {cargo_.left_names.begin(), cargo_.left_names.end()},
                      .remarks = arrangement_.remarks};
        const StagedDirectory stage(destination_);
        write(stage, bundle);
        if (!bundle.obstacle.empty()) return {{}, bundle};
        Report copies = judge_copies(stage.path());
        if (count_findings(copies, Severity::error) > 0) {
            bundle.obstacle = "the copy would fail without this system's other libraries";
        } else {
            add_bundle_list(stage);
            require_replaceable(destination_);
            stage.commit();
        }
        return {std::move(copies), std::move(bundle)};
    }

private:
    /// The targets, and after them what a run saw them open.
    Report judge_originals(const std::vector<std::string>& words) {
        std::vector<std::string> targets;
        std::vector<TargetReport> run;
        for (const std::string& path : options_.run_reports) append(run, read_run_report(path));
        for (const std::string& word : words) {
            if (is_not_installed(word, session_.sysroot))
                throw Error(word + " is not installed. Unpack or install it, and bundle its programs");
            names_a_report(word) ? append(run, read_run_report(word)) : targets.push_back(word);
        }
        if (targets.empty()) targets = programs_of(run);

        Report report;
        const Listener listener{[&](TargetReport target) { report.targets.push_back(std::move(target)); }};
        if (const std::string& host = session_.settings.host; !host.empty()) {
            Settings alone = session_.settings;
            alone.host.clear();
            alone.after.clear();
            Session of_host(alone, session_.sysroot);
            check({host}, of_host, listener);
        }
        check(targets, session_, listener);
        std::set<std::string> programs;
        for (const TargetReport& target : report.targets)
            programs.insert(session_.sysroot.files()->resolved(target.path));
        for (TargetReport& opened : run) {
            opened.findings.clear();
            if (opened.call && !opened.call->failed &&
                programs.contains(session_.sysroot.files()->resolved(opened.host)))
                report.targets.push_back(std::move(opened));
        }
        return report;
    }

    void write(const StagedDirectory& stage, Bundle& bundle) const {
        for (const auto& [place, copy] : arrangement_.copies) {
            const OpenedFile& file = *cargo_.files.at(copy.key).file;
            const uint32_t mode = file.status.is_executable() ? 0755 : 0644;
            try {
                stage.add_file(
                    place, copy.edits == Edits() ? file.bytes() : std::string_view(rewrite_elf(file, copy.edits).bytes),
                    mode);
            } catch (const RewriteError& error) {
                bundle.obstacle = fmt::format("{} cannot be edited: {}", copy.key, error.what());
                return;
            }
            if (file.status.has_set_id_bit())
                bundle.remarks.push_back(fmt::format("The setuid or setgid bit of {} was not kept.", place.substr(1)));
            bundle.files.push_back({place.substr(1), copy.key, session_.packages.name_of_owner(copy.key)});
        }
        for (const auto& [path, contents] : arrangement_.configuration) stage.add_file(path, contents, 0644);
        for (const std::string& directory : arrangement_.directories) stage.add_directory(directory);
        stage.add_links(arrangement_.links);
    }

    /// The bundle in its place, on a system that has only its loaders and what the bundle leaves to it.
    std::shared_ptr<const FileTree> on_bare_system(const std::string& stage) const {
        const std::shared_ptr<const FileTree>& system = session_.sysroot.files();
        const auto tree = std::make_shared<LayeredTree>(open_disk(), "/dev/null", "/");
        std::set<std::string> borrowed = cargo_.left_paths;
        borrowed.insert("/etc/ld.so.cache");
        for (const InstalledLoader& loader : installed_loaders(*system, session_.loader.machine().processor))
            borrowed.insert(loader.path);
        for (const std::string& path : borrowed)
            if (system->is_file(path)) tree->graft(system->tidy(path), system, path);
        tree->graft(destination_, open_disk(), stage);
        return tree;
    }

    Report judge_copies(const std::string& stage) const {
        const Settings settings{.root = options_.standalone ? stage : "",
                                .jobs = session_.settings.jobs,
                                .provided = session_.settings.provided};
        Session hidden(settings, options_.standalone
                                     ? Sysroot(settings)
                                     : session_.sysroot.with_files(on_bare_system(stage)).without_environment());
        const auto placed = [&](const std::string& key) {
            const auto place = arrangement_.places.find(key);
            return place == arrangement_.places.end() ? "" : (options_.standalone ? "" : destination_) + place->second;
        };
        Inventory inventory;
        for (const CargoEntry& entry : cargo_.entries)
            inventory.items.push_back({.word = placed(entry.key),
                                       .from_directory = !entry.is_program && cargo_.entries.size() > 1,
                                       .host = placed(entry.host),
                                       .is_imported = true});
        Report report;
        sweep(hidden, std::move(inventory),
              {[&](TargetReport target) { report.targets.push_back(std::move(target)); }});
        return report;
    }

    Session session_;
    const BundleOptions& options_;
    std::string destination_;
    Cargo cargo_;
    Arrangement arrangement_;
};

}  // namespace

std::pair<Report, Bundle> make_bundle(const std::vector<std::string>& targets, Settings settings,
                                      const BundleOptions& options) {
    append(settings.provided, libraries_of_hardware(!options.standalone));
    return Bundler(settings, options).run(targets);
}

}  // namespace libdoctor
