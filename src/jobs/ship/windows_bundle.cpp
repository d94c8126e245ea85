#include "jobs/ship/windows_bundle.h"

#include <fmt/format.h>

#include "format/pe/pe_file.h"
#include "jobs/check/check.h"
#include "jobs/ship/bundle_list.h"
#include "loader/windows/system_dlls.h"
#include "loader/windows/windows_loader.h"
#include "support/paths.h"
#include "support/text.h"
#include "system/any_case.h"
#include "system/disk_tree.h"

namespace libdoctor {
namespace {

class DllGatherer {
public:
    explicit DllGatherer(Session& session) : session_(session) {}

    /// Adds a file with all that it loads, also what it delay-loads.
    void add(const std::string& word) {
        const Target target = session_.resolve(word);
        // A DLL's host is not a part of it.
        const bool has_host = target.kind == TargetKind::library && session_.settings.host.empty();
        Launch launch = target.launch;
        for (size_t before = SIZE_MAX; before != launch.opens.size();) {
            before = launch.opens.size();
            const Process process = session_.loader.load(launch);
            for (const Request& request : process.requests) {
                const bool is_found = !request.attempts.empty() && request.attempts.back().outcome == Outcome::taken;
                if (request.purpose == Purpose::delayed && is_found &&
                    delayed_.insert(request.attempts.back().path).second)
                    launch.opens.push_back({request.attempts.back().path});
            }
            for (const Object& object : process.objects)
                if (!object.path.empty() && (!has_host || object.stage > 0)) take(object);
        }
    }

    std::map<std::string, std::string> sources;  ///< By the place in the bundle.
    std::set<std::string> left;

private:
    void take(const Object& object) {
        const std::string name(base_name(object.path));
        const bool is_excluded = std::ranges::any_of(session_.settings.provided, [&](const std::string& pattern) {
            return matches(lowercase(name), lowercase(pattern));
        });
        if (object.binary->is_opaque() || object.via == Via::system_folder || is_excluded ||
            has_part(lowercase(object.path), "/winsxs/")) {
            if (!is_api_set(lowercase(name))) left.insert(name);
            return;
        }
        if (object.via != Via::manifest) put(name, object.path);
        // A private assembly keeps its manifest and its folder.
        const FileTree& files = *session_.sysroot.files();
        for (const std::string& assembly : assemblies_of(object)) {
            for (const std::string& folder : {object.origin, join_path(object.origin, assembly)}) {
                const std::string manifest = find_in_any_case(files, join_path(folder, assembly + ".manifest"));
                if (!manifest.empty()) put(relative_path(object.origin, manifest), manifest);
                if (!manifest.empty()) assembly_homes_[directory_of(manifest)] = object.origin;
            }
        }
        if (const auto home = assembly_homes_.find(object.origin);
            object.via == Via::manifest && home != assembly_homes_.end())
            put(relative_path(home->second, object.path), object.path);
    }

    void put(const std::string& place, const std::string& path) {
        const auto [known, is_new] = by_name_.try_emplace(lowercase(place), path);
        if (is_new) sources[place] = path;
        if (!session_.sysroot.files()->is_same_file(known->second, path))
            throw Error(
                fmt::format("{} and {} would both be {}. Bundle their users apart", known->second, path, place));
    }

    Session& session_;
    std::set<std::string> delayed_;
    std::map<std::string, std::string> by_name_;
    std::map<std::string, std::string> assembly_homes_;
};

Report checked(const std::vector<std::string>& words, Session& session) {
    Report report;
    check(words, session, {[&](TargetReport target) { report.targets.push_back(std::move(target)); }});
    return report;
}

}  // namespace

std::pair<Report, Bundle> bundle_for_windows(const std::vector<std::string>& words, Session& session,
                                             const BundleOptions& options, const std::string& policy) {
    if (options.standalone) throw Error("--standalone is only for Linux programs");
    const std::string destination = open_disk()->resolved(options.output);
    require_replaceable(destination);
    Bundle bundle{.directory = options.output};
    const Report originals = checked(words, session);
    if (count_findings(originals, Severity::error) > 0)
        return {originals, {.directory = options.output, .obstacle = "what is to be bundled does not load here"}};

    DllGatherer gatherer(session);
    for (const TargetReport& target : originals.targets) gatherer.add(target.path);
    for (const auto& [place, path] : gatherer.sources)
        if (is_within(session.sysroot.on_disk(path), destination))
            throw Error(fmt::format("{} is to be bundled, so --output cannot replace the folder that it is in", path));
    const StagedDirectory stage(destination);
    for (const auto& [place, path] : gatherer.sources) {
        stage.add_file(place, session.sysroot.files()->map(path)->bytes(), 0755);
        bundle.files.push_back({place, path, session.packages.name_of_owner(path)});
    }
    bundle.left_to_system.assign(gatherer.left.begin(), gatherer.left.end());

    const Settings settings{.policy = policy, .provided = session.settings.provided};
    Session bare(settings);
    std::vector<std::string> copies;
    copies.reserve(originals.targets.size());
    for (const TargetReport& target : originals.targets)
        for (const auto& [place, path] : gatherer.sources)
            if (path == target.path) copies.push_back(join_path(stage.path(), place));
    Report report = checked(copies, bare);
    if (count_findings(report, Severity::error) > 0) {
        bundle.obstacle = "the copy would fail without this system's other DLLs, or breaks the policy";
    } else {
        add_bundle_list(stage);
        require_replaceable(destination, stage.workspace());
        stage.commit();
    }
    return {std::move(report), std::move(bundle)};
}

}  // namespace libdoctor
