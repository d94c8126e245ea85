#include <algorithm>

#include <fmt/format.h>

#include "diagnose/advice/advice.h"
#include "diagnose/hosts/roles.h"
#include "environment/packages/distribution.h"
#include "environment/python/import_walk.h"
#include "environment/python/imports.h"
#include "environment/qt.h"
#include "jobs/check/import_plan.h"
#include "knowledge/python_modules.h"
#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {
namespace {

/// The top-level names that a distribution installs: cv2 for opencv-python.
std::set<std::string> modules_of(const InstalledPackage& package) {
    std::set<std::string> names;
    for (const std::string& path : package.contents().files)
        if (const auto place = path.ends_with(".py") || is_extension_name(path) ? python_place_of(path) : std::nullopt;
            place && !has_part(place->package, "."))
            names.insert(top_package_of(place->module));
    return names;
}

PythonBuild build_of(Session& session, const std::string& python) {
    const Process process = session.loader.load(session.launch_of_program(python), {.only_finds_files = true});
    for (const Object& object : process.objects)
        if (is_python_core(*object.binary)) return read_python_build(*object.binary);
    return {};
}

Need need_for(Certainty certainty) {
    if (certainty == Certainty::certain) return Need::always;
    return certainty == Certainty::conditional ? Need::conditional : Need::optional;
}

/// A script that imports Qt's widgets is going to show them.
void require_qt_platform(ImportPlan& plan, std::string_view platform) {
    const auto widgets = std::ranges::find_if(plan.parts, [](const auto& part) {
        return part.second == Need::always && base_name(part.first).starts_with("QtWidgets.");
    });
    if (widgets == plan.parts.end() || platform.empty()) return;
    const std::string plugin = fmt::format("/platforms/libq{}.so", platform);
    for (auto& [path, need] : plan.parts)
        if (path.ends_with(plugin) && is_within(path, directory_of(widgets->first))) need = Need::always;
}

class PythonPlanner {
public:
    PythonPlanner(Session& session, const std::string& python, const std::string& first_folder = {})
        : session_(session),
          files_(*session.sysroot.files()),
          search_(files_, session.settings.environment, python, first_folder),
          walk_(files_, search_, build_of(session, python)),
          plan_{.language = "Python", .interpreter = python, .is_host = true} {}

    /// Returns whether there is such a module or distribution.
    bool add(const std::string& name) {
        if (add_module(name)) return true;
        for (const std::string& site : search_.sites()) {
            for (const PackageDatabase& database : session_.packages.databases_in(site)) {
                const InstalledPackage* package = database.meeting({{canonical_pip_name(name)}});
                if (package == nullptr) continue;
                add_once(plan_.packages, package);
                if (std::ranges::count_if(modules_of(*package),
                                          [&](const std::string& module) { return add_module(module); }) > 0)
                    return true;
            }
        }
        return false;
    }

    void add_script(const std::string& path) { walk_.add_script(path); }

    ImportPlan finish() {
        add_what_extensions_import();
        for (const auto& [path, certainty] : walk_.extensions) {
            add_part(path, need_for(certainty));
            if (certainty == Certainty::certain) require_entry_point(path);
        }
        for (const auto& [name, package] : walk_.packages)
            if (const InstalledPackage* owner =
                    package.certainty >= Certainty::conditional ? owner_of(package) : nullptr)
                add_once(plan_.packages, owner);
        for (const ImportWalk::Missing& missing : walk_.missing) plan_.faults.push_back(missing_import(missing));
        if (!walk_.unseen.empty())
            plan_.unseen = fmt::format("{} imports {}, which was not found, but its package changes where Python looks",
                                       walk_.unseen[0].importer, walk_.unseen[0].module);
        return std::move(plan_);
    }

private:
    void add_part(const std::string& path, Need need) {
        Need& known = plan_.parts.try_emplace(path, need).first->second;
        known = std::max(known, need);
    }

    bool add_module(const std::string& name) {
        const std::vector<std::string> places = walk_.places_of(name);
        // A module can put others under its own name, as os does with os.path.
        const std::vector<std::string> top = walk_.places_of(top_package_of(name));
        if (places.empty() && !walk_.is_builtin(name) &&
            (top.empty() || files_.is_directory(top[0]) || name.ends_with('.')))
            return false;
        for (const std::string& place : places) add_folder(place, Need::unknown);
        walk_.add(name, Certainty::certain);
        return true;
    }

    void add_folder(const std::string& folder, Need need) {
        PackageContents contents;
        if (files_.is_directory(folder)) contents.add_folder(files_, folder);
        std::vector<std::string> modules;
        std::vector<std::string> libraries;
        // Test data is checked only if an import reaches it.
        for (const std::string& path : contents.files)
            if (is_library_name(path) && !matches_any(path.substr(folder.size()), "*/test/* */tests/*"))
                (is_named_for_linking(path) && !has_abi_tag(path) ? libraries : modules).push_back(path);
        append(libraries, walk_.for_this_python(modules));
        for (const std::string& path : libraries) add_part(path, need);
    }

    const InstalledPackage* owner_of(const ImportWalk::Package& package) const {
        if (package.places.empty()) return nullptr;
        const std::string& home = package.places[0];
        return session_.packages.installed_owner_of(files_.is_directory(home) ? home + "/__init__.py" : home);
    }

    /// A compiled module's imports cannot be read. It may import its package's other modules, the packages that its own
    /// requires, and the standard library.
    void add_what_extensions_import() {
        std::set<std::string> done;
        for (size_t before = SIZE_MAX; before != done.size();) {
            before = done.size();
            for (const auto& [name, package] : std::map(walk_.packages)) {
                if (package.of_extensions == Certainty::never || search_.is_standard(package.places[0]) ||
                    !done.insert(name).second)
                    continue;
                for (const std::string& place : package.places) add_folder(place, Need::optional);
                if (const InstalledPackage* owner = owner_of(package);
                    owner != nullptr && package.of_extensions >= Certainty::conditional)
                    add_requirements_of(*owner);
            }
        }
        if (walk_.extensions.empty()) return;
        for (const std::string& folder : search_.standard_extensions()) add_folder(folder, Need::optional);
    }

    void add_requirements_of(const InstalledPackage& package) {
        for (const Requirement& requirement : package.contents().requirements)
            if (const InstalledPackage* other =
                    requirement.is_optional ? nullptr : package.database().meeting(requirement);
                other != nullptr && std::ranges::any_of(other->contents().files, is_extension_name))
                for (const std::string& module : modules_of(*other)) walk_.add(module, Certainty::optional);
    }

    void require_entry_point(const std::string& path) {
        const FilePointer file = session_.loader.store().open(files_, path).or_empty();
        if (!file || file->any_binary() == nullptr || has_python_entry_point(path, *file->any_binary())) return;
        const InstalledPackage* owner = session_.packages.installed_owner_of(path);
        if (owner != nullptr && owner->integrity_of(path) == Integrity::changed) return add_once(plan_.packages, owner);
        plan_.faults.push_back(
            {.code = Code::not_loadable,
             .cause = Cause::entry_point,
             .file = path,
             .message = fmt::format("{} is imported, but it has no PyInit function", base_name(path)),
             .fixes = {{FixKind::rebuild,
                        "Rebuild it as a Python extension, with the same name in its source as its file has"}}});
    }

    Fix rebuild_of_python(const ImportWalk::Missing& missing) const {
        const SystemManager* manager = system_manager(files_);
        const std::string package(manager == nullptr || !matches_any(manager->records, "dpkg rpm")
                                      ? ""
                                      : build_dependency_of(missing.module, manager->records == "dpkg"));
        if (package.empty())
            return {FixKind::rebuild,
                    "Install the development package of the library that it wraps, and rebuild this Python"};
        CommandLine command = session_.command_site().as_root(manager->install).with({package});
        const std::string prefix = missing.importer.substr(0, missing.importer.rfind("/lib/python"));
        const std::string release(base_name(prefix));
        if (matches(prefix, "*pyenv/versions/*"))
            command = command.then(CommandLine{"pyenv", "install", "--force"}.with_names({release}));
        return {FixKind::rebuild, fmt::format("Install {}, and then rebuild this Python", package), for_shell(command)};
    }

    Finding missing_import(const ImportWalk::Missing& missing) const {
        Finding finding{.code = Code::library_not_found,
                        .cause = Cause::absent,
                        .file = missing.importer,
                        .library = missing.module,
                        .message = fmt::format("{} always imports {}, which is not installed",
                                               base_name(missing.importer), missing.module),
                        .fixes = {{FixKind::install, fmt::format("Install the package that has {}", missing.module)}},
                        .headline = missing.module + " is not installed"};
        const InstalledPackage* user = session_.packages.installed_owner_of(missing.importer);
        if (user != nullptr && !user->missing_requirements().empty()) {
            const Finding unmet = missing_package(session_.command_site(), *user, *user->missing_requirements()[0]);
            finding.message += ". " + unmet.message;
            finding.fixes = unmet.fixes;
        } else if (search_.is_standard(missing.importer) || missing.module.starts_with('_') ||
                   has_part(missing.module, "._")) {
            finding.cause = Cause::not_built;
            finding.headline = fmt::format("the module {} was never built", missing.module);
            finding.message = fmt::format("{} always imports the compiled module {}, which is not there",
                                          base_name(missing.importer), missing.module);
            finding.fixes = {
                search_.is_standard(missing.importer)
                    ? rebuild_of_python(missing)
                    : Fix{FixKind::rebuild, "Build the package, and do not import it from its source folder"}};
        }
        return finding;
    }

    Session& session_;
    const FileTree& files_;
    const PythonPath search_;
    ImportWalk walk_;
    ImportPlan plan_;
};

}  // namespace

std::optional<ImportPlan> plan_python_import(Session& session, const std::string& python, const std::string& name) {
    PythonPlanner planner(session, python);
    return planner.add(name) ? std::optional(planner.finish()) : std::nullopt;
}

ImportPlan plan_python_script(Session& session, const std::string& python, const std::string& script) {
    PythonPlanner planner(session, python, directory_of(script));
    planner.add_script(script);
    ImportPlan plan = planner.finish();
    require_qt_platform(plan, qt_platform_of(session.settings.environment));
    return plan;
}

}  // namespace libdoctor
