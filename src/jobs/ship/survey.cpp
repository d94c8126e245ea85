#include "jobs/ship/survey.h"

#include <mutex>
#include <ranges>

#include "diagnose/android/levels.h"
#include "diagnose/core/rule.h"
#include "diagnose/core/unresolved.h"
#include "jobs/check/check.h"
#include "knowledge/debian_packages.h"
#include "knowledge/libraries.h"

namespace libdoctor {
namespace {

BinaryPointer binary_of(const Object& object) { return {object.file, object.binary}; }

/// Takes note of each target while it is judged. The order in which they come makes no difference.
class Surveyor {
public:
    void add(const Context& context) {
        const ObjectId target = context.target().value();
        const std::vector<ObjectId> closure = closure_of(context.process, target);
        const std::scoped_lock lock(mutex_);
        for (const ObjectId id : closure)
            if (ships_with_target(context, id)) add_file(context, id);
        SurveyedFile& file = files_[key_of(context, target)];
        file.is_target = true;
        file.loads = loads(context.process);
        for (const ObjectId id : closure)
            if (id != target && !context.process[id].binary->is_opaque())
                file.dependencies.push_back(binary_of(context.process[id]));
    }

    void finish(ReleaseSurvey& survey) {
        const bool is_root = has_own_loader();
        for (auto& [key, file] : files_) {
            // A library in the tree counts as shipped, however it is to be found. A C or C++ runtime must be in use.
            if (const std::string name(file.binary->true_name(file.path));
                (is_root || (!file.binary->is_program() && !is_system_runtime(name) && file.has_its_soname)) &&
                !has_part(file.path, "/stubs/"))
                outside_.erase(name);
            survey.files.push_back(std::move(file));
        }
        for (auto& [name, library] : outside_) {
            const std::set<std::string> users(library.needed_by.begin(), library.needed_by.end());
            library.needed_by.assign(users.begin(), users.end());
        }
        survey.outside = std::move(outside_);
    }

private:
    using Key = std::tuple<std::string, std::string, const void*>;

    /// A tree that has the loader of its programs is a whole root, and uses its own C runtime.
    bool has_own_loader() const {
        std::set<std::string_view> loaders;
        for (const auto& [key, file] : files_) loaders.insert(base_name(file.binary->interpreter()));
        return std::ranges::any_of(std::views::values(files_), [&](const SurveyedFile& file) {
            return loaders.contains(file.binary->true_name(file.path));
        });
    }

    /// Two archives may each have a file of one name.
    static Key key_of(const Context& context, ObjectId id) {
        const Object& object = context.process[id];
        return {context.shown(context.files().resolved(object.path)), object.binary->architecture().name(),
                object.file->bytes().data()};
    }

    void add_file(const Context& context, ObjectId id) {
        const Object& object = context.process[id];
        const Key key = key_of(context, id);
        const std::string& path = std::get<0>(key);
        const std::string folder = directory_of(context.files().resolved(object.path));
        const auto has_it = [&](const std::string& directory) {
            return context.files().is_same_file(join_path(directory, object.true_name()), object.path);
        };
        SurveyedFile& file = files_.try_emplace(key, SurveyedFile{path, binary_of(object)}).first->second;
        file.has_its_soname = file.has_its_soname || has_it(folder) || has_it(directory_of(object.path));
        if (on_android.has(context.platform())) {
            const std::vector<LevelNeed> needs = level_needs(context.process, id);
            constexpr unsigned oldest_known = 21;
            file.android_level = std::max(needs.empty() ? 0 : needs[0].level, oldest_known);
        }
        std::map<std::string_view, const Request*> requests;
        for (const RequestId need : object.needs)
            requests[context.process.requests[need].name] = &context.process.requests[need];
        // Where a program's loader is missing, nothing was requested.
        for (const std::string_view name : object.binary->needed_names()) {
            const Request* request = requests[name];
            const MaybeObject found = request == nullptr ? no_object : request->object;
            if (!ships_with_target(context, found) && (request == nullptr || !request->is_optional()))
                add_outside(context, std::string(name), found).needed_by.push_back(path);
        }
        for (const DeclaredOpen& open : object.binary->declared_opens()) {
            if (!open.is_required) continue;
            Launch launch = context.launch;
            launch.opens.push_back({.library = open.names[0], .caller = id == main_program ? "" : object.path});
            const Process process = context.loader.load(launch, {.only_finds_files = true});
            const MaybeObject found = target_of(launch, process);
            if (found == no_object || process.attempt_for(found.value()) == nullptr ||
                !matches_any(process.attempt_for(found.value())->entry, "$ORIGIN* ${ORIGIN}*"))
                add_outside(context.under(launch, process), open.names[0], found).needed_by.push_back(path);
        }
    }

    OutsideLibrary& add_outside(const Context& context, const std::string& name, MaybeObject found) {
        const auto [at, is_new] = outside_.try_emplace(name, OutsideLibrary{name});
        OutsideLibrary& library = at->second;
        const std::string path =
            found == no_object || context.launch.assumes_system ? "" : context.path_of(found.value());
        if (!path.empty() && (library.path.empty() || path < library.path)) {
            library.path = path;
            library.package = context.packages.name_of_owner(path).value_or(Package()).name;
        } else if (is_new && context.packages.system_package("dpkg") != nullptr) {
            library.package = listed_debian_package(name);
        }
        return library;
    }

    std::mutex mutex_;
    std::map<Key, SurveyedFile> files_;
    std::map<std::string, OutsideLibrary, std::less<>> outside_;
};

}  // namespace

ReleaseSurvey survey(const std::vector<std::string>& targets, Settings settings) {
    settings.assumes_systems = true;
    Surveyor surveyor;
    Session session(settings, {.observer = [&](const Context& context) { surveyor.add(context); }});
    ReleaseSurvey survey;
    const auto take = [&](TargetReport report) { survey.report.targets.push_back(std::move(report)); };
    check(targets, session, {.on_target = take, .on_not_checked = [&](NotChecked file) {
                                 survey.report.not_checked.push_back(std::move(file));
                             }});
    surveyor.finish(survey);
    return survey;
}

}  // namespace libdoctor
