#include "jobs/check/import_plan.h"

#include "diagnose/hosts/host_versions.h"
#include "diagnose/hosts/roles.h"

namespace libdoctor {
namespace {

/// The top-level names that a distribution installs: cv2 for opencv-python.
std::set<std::string> modules_of(const InstalledPackage& package) {
    std::set<std::string> names;
    for (const std::string& path : package.contents().files)
        if (const auto place = python_place_of(path);
            place && (path.ends_with(".py") || path.ends_with(".so")) && !has_part(place->package, "."))
            names.insert(place->module.substr(0, place->module.find('.')));
    return names;
}

}  // namespace

ImportPlan::ImportPlan(const FileTree& files, const InstalledPackages& packages, const PythonPath& search,
                       const std::string& name)
    : files_(files), packages_(packages), search_(search), imports_(files) {
    add_module(name);
    for (const std::string& site : search.sites()) {
        for (const PackageDatabase& database : packages.databases_in(site)) {
            const InstalledPackage* package = is_found ? nullptr : database.meeting({{canonical_pip_name(name)}});
            if (package == nullptr) continue;
            add_once(owners, package);
            for (const std::string& module : modules_of(*package)) add_module(module);
        }
    }
}

std::vector<std::string> ImportPlan::places_of(const std::string& name) const {
    const std::vector<std::string_view> steps = split(name, ".");
    if (std::ranges::any_of(steps, [](std::string_view step) { return step.empty() || has_slash(step); })) return {};
    const std::string top(steps[0]);
    std::vector<std::string> places = tops_.get(top, [&] { return search_.find(top); });
    for (size_t i = 1; i < steps.size(); ++i) {
        std::vector<std::string> inner;
        for (const std::string& place : places) {
            const std::string folder = join_path(place, steps[i]);
            append(inner, files_.is_directory(folder) ? std::vector{folder} : std::vector<std::string>());
            append(inner, module_files(files_, place, std::string(steps[i])));
        }
        places = std::move(inner);
    }
    return places;
}

/// Python passes over the files that are tagged for another. If all are, that is the fault.
std::vector<std::string> ImportPlan::for_this_python(const std::vector<std::string>& paths) const {
    std::vector<std::string> suited;
    for (const std::string& path : paths)
        if (!has_abi_tag(path) || version_in_abi_tag(path) == search_.version()) suited.push_back(path);
    return suited.empty() ? paths : suited;
}

void ImportPlan::add_folder(const std::string& folder) {
    PackageContents contents;
    contents.add_folder(files_, folder);
    std::vector<std::string> modules;
    for (const std::string& path : contents.files) {
        if (!is_library_name(path)) continue;
        if (is_named_for_linking(path) && !has_abi_tag(path))
            parts.try_emplace(path, Part::library);
        else
            modules.push_back(path);
    }
    for (const std::string& path : for_this_python(modules)) parts.try_emplace(path, Part::other_module);
}

void ImportPlan::add_certain(const std::string& name, const std::string& own_top) {
    for (std::vector<std::string> pending{name}; !pending.empty();) {
        const std::string module = std::move(pending.back());
        pending.pop_back();
        if (!followed_.insert(module).second) continue;
        const std::string top = module.substr(0, module.find('.'));
        const std::vector<std::string> places = places_of(module);
        for (const std::string& path : for_this_python(places))
            if (path.ends_with(".so")) parts[path] = top == own_top ? Part::certain_module : Part::module_of_dependency;
        if (places.empty()) continue;
        if (module != top) pending.push_back(module.substr(0, module.rfind('.')));
        if (module != top && module != name) continue;

        const std::string home = places_of(top)[0];
        for (const std::string& next : imports_.of(directory_of(home), module).certain) pending.push_back(next);
        const std::string file = files_.is_directory(home) ? home + "/__init__.py" : home;
        if (const InstalledPackage* owner = packages_.installed_owner_of(file)) add_once(owners, owner);
    }
}

void ImportPlan::add_module(const std::string& name) {
    const std::vector<std::string> places = places_of(name);
    if (places.empty()) return;
    is_found = true;
    for (const std::string& place : places)
        if (files_.is_directory(place)) add_folder(place);
    add_certain(name, name.substr(0, name.find('.')));
}

}  // namespace libdoctor
