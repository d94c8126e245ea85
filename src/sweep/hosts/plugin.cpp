#include "sweep/hosts/plugin.h"

#include <algorithm>
#include <climits>

#include "diagnose/hosts/roles.h"
#include "environment/python/search_path.h"
#include "knowledge/hosts.h"
#include "knowledge/libraries.h"
#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {
namespace {

using File = Suppliers::File;

bool is_linked_to(const File& user, std::string_view library) {
    return std::ranges::count(user.binary().needed_names(), library, base_name) > 0;
}

/// Scripts name libfoo.so.1 as "foo", if that is too long to occur by chance.
bool is_opened_by(const PackageImports& scripts, const std::string& library) {
    const std::string_view stem = library_stem(library);
    return has_part(scripts.loading_code, stem.starts_with("lib") && stem.size() > 6 ? stem.substr(3) : stem);
}

bool is_made_global_by(const PackageImports& scripts, const std::string& library) {
    return scripts.opens_globally() &&
           (is_opened_by(scripts, library) ||
            (!is_named_for_linking(library) && has_part(scripts.loading_code, "setdlopenflags")));
}

}  // namespace

Plugin::Plugin(const PluginSurroundings& surroundings, const Object& object)
    : path(surroundings.session.sysroot.files()->resolved(object.path)),
      binary(object.file, object.binary),
      package(surroundings.session.packages.installed_owner_of(path)),
      around_(surroundings),
      files_(*surroundings.session.sysroot.files()) {
    python = python_place_of(files_, path);
    is_private = !is_meant_for_linking(path, *binary, package != nullptr) &&
                 (package != nullptr || !is_named_for_linking(path) ||
                  around_.suppliers.targets_that_need(binary->true_name(path)).empty());
}

Suppliers::Files Plugin::loaders(bool lacks_library) const {
    constexpr size_t most_loaders = 64;
    const auto is_own = [&](const File* file) {
        return package != nullptr && around_.session.packages.owner_of(file->path) == package;
    };
    const Suppliers::Files linkers = around_.suppliers.targets_that_need(binary->true_name(path));
    const bool is_inner_part =
        package != nullptr && (is_private || python || (!linkers.empty() && std::ranges::all_of(linkers, is_own)));
    const Suppliers::Files own = is_inner_part ? around_.suppliers.of(*package) : Suppliers::Files();
    Suppliers::Files found;
    const auto add_users_of = [&](std::string_view name) {
        for (const File* file : around_.suppliers.targets_that_need(name))
            if (found.size() < most_loaders) add_once(found, file);
        for (const File* file : own)
            if (found.size() < most_loaders && is_linked_to(*file, name)) add_once(found, file);
    };
    add_users_of(binary->true_name(path));
    for (size_t next = 0; next < found.size();) {
        const File& user = *found[next++];
        add_users_of(user.binary().true_name(user.path));
    }
    std::erase_if(found, [&](const File* file) {
        return !file->is_program && !lacks_library && !(is_inner_part && is_own(file));
    });
    std::ranges::stable_partition(found, &File::is_program);
    return found;
}

Suppliers::Files Plugin::of_its_packages() const {
    if (package == nullptr) return {};
    Suppliers::Files found = around_.suppliers.of(*package);
    // Two steps, as a plugin's package often requires a mere name for its host's.
    for (const InstalledPackage* other : package->dependencies(2)) append(found, around_.suppliers.of(*other));
    return found;
}

Suppliers::Files Plugin::siblings() const {
    Suppliers::Files found = around_.suppliers.below(directory_of(path), lies_in_library_directory(path) ? 0 : 1);
    append(found, of_its_packages());
    // In a build tree, a helper library may lie among the plugins, and then its user should have linked to it.
    std::erase_if(found, [&](const File* file) {
        return file->path == path || file->is_program ||
               (package == nullptr ? is_named_for_linking(file->path)
                                   : is_meant_for_linking(file->path, file->binary(), true));
    });
    return found;
}

void Plugin::add_their_libraries(Suppliers::Files& files, const Suppliers::Files& among) {
    std::set<std::string_view> needed;
    for (const File* file : files)
        for (const std::string_view name : file->binary().needed_names()) needed.insert(base_name(name));
    for (const File* file : among)
        if (needed.contains(file->binary().true_name(file->path))) files.push_back(file);
}

Suppliers::Files Plugin::possible_suppliers() const {
    Suppliers::Files found = of_its_packages();
    for (const File* file : around_.suppliers.targets()) {
        // Whoever builds a plugin can link it, so only what is able to open it counts.
        const bool may_open_it = package != nullptr || file->is_program ||
                                 (!is_named_for_linking(path) && is_within(path, directory_of(file->path)) &&
                                  opens_libraries(file->binary()));
        if (may_open_it) found.push_back(file);
    }
    if (package == nullptr) {
        Suppliers::Files hosts = found;
        std::erase_if(hosts, [](const File* file) { return !opens_libraries(file->binary()); });
        const size_t count = hosts.size();
        add_their_libraries(hosts, around_.suppliers.targets());
        found.insert(found.end(), hosts.begin() + static_cast<ptrdiff_t>(count), hosts.end());
        if (count > 0) append(found, siblings());
    }
    std::erase_if(found, [&](const File* file) { return file->is_everyday || file->path == path; });
    return found;
}

Suppliers::Files Plugin::global_siblings(const HostKind& kind) const {
    if (!kind.opens_globally && kind.asks_for_global.empty()) return {};
    Suppliers::Files found = siblings();
    if (kind.opens_globally) return found;
    // Perl's auto/A/B/B.so belongs to A/B.pm, and may come after auto/A/A.so.
    append(found, around_.suppliers.below(directory_of(directory_of(path)), 0));
    std::erase_if(found, [&](const File* file) {
        return !has_part(files_.read_text(replace_all(directory_of(file->path), "/auto/", "/") + ".pm"),
                         kind.asks_for_global);
    });
    return found;
}

Suppliers::Files Plugin::imported_libraries(const Launch& launch, bool is_global) const {
    if (!python) return {};
    const PackageImports& own_scripts = around_.imports.of(python->site, python->package);
    Suppliers::Files found;
    const auto add = [&](const Suppliers::Files& files, bool is_own) {
        for (const File* file : files) {
            const auto place = file->path == path ? std::nullopt : python_place_of(files_, file->path);
            if (place && (is_global ? is_made_global_by(own_scripts, file->path) ||
                                          is_made_global_by(around_.imports.of(place->site, place->package), file->path)
                                    : !is_own || is_opened_by(own_scripts, file->path) ||
                                          is_made_global_by(own_scripts, file->path)))
                found.push_back(file);
        }
    };
    if (!python->package.empty())
        add(around_.suppliers.below(join_path(python->site, python->package), UINT_MAX), true);
    const InstalledPackage* owner = around_.session.packages.owner_of(path);
    std::vector<const InstalledPackage*> packages;
    if (owner != nullptr) {
        add(around_.suppliers.of(*owner), true);
        packages = owner->dependencies(UINT_MAX);
    }
    // What it imports may lie in another site than its own.
    const PythonPath search = base_name(launch.program).starts_with("python")
                                  ? PythonPath(files_, *launch.environment, launch.program)
                                  : PythonPath(files_, {});
    for (const std::string& name : own_scripts.packages) {
        std::string folder = join_path(python->site, name);
        if (const auto elsewhere = files_.is_directory(folder) ? std::vector<std::string>() : search.find(name);
            !elsewhere.empty())
            folder = elsewhere[0];
        add(around_.suppliers.below(folder, UINT_MAX), false);
        const InstalledPackage* other = around_.session.packages.owner_of(folder + "/__init__.py");
        if (other == nullptr || other == owner) continue;
        add_once(packages, other);
        for (const InstalledPackage* further : other->dependencies(UINT_MAX)) add_once(packages, further);
    }
    for (const InstalledPackage* other : packages) add(around_.suppliers.of(*other), other == owner);
    return found;
}

}  // namespace libdoctor
