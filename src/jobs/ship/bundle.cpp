#include "jobs/ship/bundle.h"

#include <fmt/format.h>

#include "diagnose/policy/policy.h"
#include "jobs/fix/rewrite.h"
#include "jobs/ship/arrangement.h"
#include "jobs/ship/bundle_list.h"
#include "jobs/ship/requirements.h"
#include "jobs/ship/windows_bundle.h"
#include "knowledge/libraries.h"
#include "libdoctor/error.h"
#include "loader/abi.h"
#include "sweep/sweep.h"
#include "system/disk_tree.h"
#include "system/layered_tree.h"

namespace libdoctor {
namespace {

class Bundler {
public:
    Bundler(const Settings& settings, const BundleOptions& options, std::string policy)
        : session_(settings),
          options_(options),
          policy_(std::move(policy)),
          destination_(open_disk()->resolved(options.output)) {}

    std::pair<Report, Bundle> run(const std::vector<std::string>& words) {
        const auto is_for_windows = [&](const std::string& word) {
            const FileTree& files = *session_.sysroot.files();
            const std::string path = session_.sysroot.inside(word).value_or(word);
            return files.is_file(path) && format_of(files.read_start(path, 4096).or_empty()) == BinaryFormat::pe;
        };
        if (!words.empty() && std::ranges::all_of(words, is_for_windows))
            return bundle_for_windows(words, session_, options_, policy_);
        require_replaceable(destination_);
        const Originals originals = find_originals(words, session_, options_);
        if (count_findings(originals.report, Severity::error) > 0)
            return {originals.report,
                    {.directory = options_.output, .obstacle = "what is to be bundled does not load here"}};
        contents_ = gather_contents(originals, session_, options_.standalone);
        if (contents_.entries.empty()) throw Error("there is nothing to bundle");
        for (const auto& [key, file] : contents_.files)
            if (is_within(session_.sysroot.on_disk(key), destination_))
                throw Error(
                    fmt::format("{} is to be bundled, so --output cannot replace the folder that it is in", key));
        arrangement_ =
            options_.standalone ? arrange_as_root(contents_, *session_.sysroot.files()) : arrange_to_move(contents_);
        Bundle bundle{.directory = options_.output,
                      .left_to_system = {contents_.left_names.begin(), contents_.left_names.end()},
                      .remarks = arrangement_.remarks};
        if (!options_.standalone && !originals.scripts.empty())
            bundle.remarks.push_back(fmt::format("The run also started {}. Scripts are not copied into a folder.",
                                                 listed(originals.scripts)));
        const StagedDirectory stage(destination_);
        write(stage, bundle);
        if (!bundle.obstacle.empty()) return {{}, bundle};
        Report copies = judge_copies(stage.path());
        if (count_findings(copies, Severity::error) > 0) {
            const auto breaks_policy = [](const TargetReport& target) { return target.verdict != Verdict::fails; };
            bundle.obstacle = std::ranges::all_of(copies.targets, breaks_policy)
                                  ? "the copy breaks the policy " + policy_
                                  : "the copy would fail without this system's other libraries";
        } else {
            if (!options_.standalone) bundle.requirements = requirements_of_copy(stage.path());
            add_bundle_list(stage);
            require_replaceable(destination_, stage.workspace());
            stage.commit();
        }
        return {std::move(copies), std::move(bundle)};
    }

private:
    /// A library that was copied along may need a newer glibc than the program does.
    Requirements requirements_of_copy(const std::string& stage) const {
        Requirements requirements = requirements_of(survey({stage}, {}));
        for (Floor& floor : requirements.floors)
            if (is_within(floor.file, stage)) floor.file = destination_ + floor.file.substr(stage.size());
        return requirements;
    }

    void write(const StagedDirectory& stage, Bundle& bundle) const {
        for (const auto& [place, copy] : arrangement_.copies) {
            const OpenedFile& file = *contents_.files.at(copy.key).file;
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
        for (const std::string& path : arrangement_.data) {
            const FileTree& files = *session_.sysroot.files();
            stage.add_file(path, files.map(path)->bytes(), files.status(path)->is_executable() ? 0755 : 0644);
        }
        for (const auto& [path, contents] : arrangement_.configuration) stage.add_file(path, contents, 0644);
        for (const std::string& directory : arrangement_.directories) stage.add_directory(directory);
        stage.add_links(arrangement_.links);
    }

    /// The bundle in its place, on a system that has only its loaders and what the bundle leaves to it.
    std::shared_ptr<const FileTree> on_bare_system(const std::string& stage) const {
        const std::shared_ptr<const FileTree>& system = session_.sysroot.files();
        const auto tree = std::make_shared<LayeredTree>(open_disk(), "/dev/null", "/");
        std::set<std::string> borrowed = contents_.left_paths;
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

                                .policy = policy_,
                                .provided = session_.settings.provided};
        Session hidden(settings, options_.standalone
                                     ? Sysroot(settings)
                                     : session_.sysroot.with_files(on_bare_system(stage)).without_environment());

        const auto placed = [&](const std::string& key) {
            const auto place = arrangement_.places.find(key);
            return place == arrangement_.places.end() ? "" : (options_.standalone ? "" : destination_) + place->second;
        };
        Inventory inventory{.shipped = {{destination_}}};
        for (const BundleEntry& entry : contents_.entries)
            inventory.items.push_back({.word = placed(entry.key),
                                       .from_directory = !entry.is_program && contents_.entries.size() > 1,
                                       .host = entry.is_program ? "" : placed(entry.host),
                                       .need = Need::always});
        Report report;
        sweep(hidden, std::move(inventory),
              {[&](TargetReport target) { report.targets.push_back(std::move(target)); }});
        return report;
    }

    Session session_;
    const BundleOptions& options_;
    std::string policy_;  ///< For the copy only: the originals take from the system what it will bring along.
    std::string destination_;
    BundleContents contents_;
    Arrangement arrangement_;
};

}  // namespace

std::pair<Report, Bundle> make_bundle(const std::vector<std::string>& targets, Settings settings,
                                      const BundleOptions& options) {
    append(settings.provided, libraries_of_hardware(!options.standalone));
    append(settings.provided, settings.excluded);
    if (options.standalone && !settings.policy.empty())
        throw Error("--policy is for a folder. A standalone root brings its own libc");
    validate_policy(settings);
    std::string policy = std::exchange(settings.policy, {});
    return Bundler(settings, options, std::move(policy)).run(targets);
}

}  // namespace libdoctor
