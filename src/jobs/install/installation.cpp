#include "jobs/install/installation.h"

#include "environment/ld_conf.h"
#include "format/elf/elf_file.h"
#include "format/ld_cache.h"
#include "loader/abi.h"
#include "system/layered_tree.h"

namespace libdoctor {
namespace {

bool has_code_for(const NewPackage& package, const std::vector<Architecture>& others) {
    const std::vector<Architecture>& own = package.paths.architectures;
    return own.empty() || others.empty() ||
           std::ranges::any_of(own, [&](const Architecture& each) { return each.suits(others[0]); }) ||
           std::ranges::any_of(others, [&](const Architecture& each) { return each.suits(own[0]); });
}

std::vector<PackageSet> conflicts_among(const std::vector<NewPackage>& packages) {
    std::map<std::string_view, PackageSet> owners;
    for (size_t i = 0; i < packages.size(); ++i)
        for (const std::string& path : packages[i].loadable) owners[path].set(i);
    std::vector<PackageSet> conflicts(packages.size());
    for (size_t i = 0; i < packages.size(); ++i) {
        const NewPackage& one = packages[i];
        for (const std::string& path : one.loadable) conflicts[i] |= owners[path];
        for (size_t j = 0; j < packages.size(); ++j)
            if (const NewPackage& other = packages[j]; one.installer.empty() || one.installer != other.installer ||
                                                       one.name == other.name ||
                                                       !has_code_for(one, other.paths.architectures))
                conflicts[i].set(j);
    }
    return conflicts;
}

/// The same package for another processor is installed beside it.
std::vector<std::string> files_replaced_by(const NewPackage& package, const FileTree& system,
                                           const InstalledPackages& installed) {
    const InstalledPackage* old = package.record ? installed.system_package(package.name) : nullptr;
    if (old == nullptr || old->id().name != package.name || old->id().manager != package.installer) return {};
    std::vector<std::string> paths = old->contents().files;
    std::erase_if(paths, [&](const std::string& path) { return !system.is_file(path); });
    FileStore store;
    for (const std::string& path : paths)
        if (const FilePointer file = store.peek(system, path).or_empty(); file && elf_of(*file) != nullptr)
            return has_code_for(package, file->architectures()) ? paths : std::vector<std::string>();
    return paths;
}

/// Adds the new libraries that lie in the directories of ld.so.conf to the cache.
void run_ldconfig(LayeredTree& system, const std::vector<std::string>& new_libraries) {
    const std::string cache_path = "/etc/ld.so.cache";
    if (new_libraries.empty() || !system.is_file(cache_path)) return;
    std::set<std::string> scanned;
    for (const std::string& directory : read_ld_conf(system)) scanned.insert(system.resolved(directory));
    std::vector<CacheEntry> entries;
    std::endian order = std::endian::native;
    FileStore store;
    for (const std::string& path : new_libraries) {
        if (!scanned.contains(system.resolved(directory_of(path)))) continue;
        const FilePointer file = store.peek(system, path).or_empty();
        const Binary* binary = file && elf_of(*file) != nullptr ? file->any_binary() : nullptr;
        if (binary == nullptr || binary->true_name(path) != base_name(path)) continue;
        entries.push_back({base_name(path), path, abi_of(binary->architecture()).cache_flags[0]});
        order = binary->architecture().order;
    }
    if (entries.empty()) return;
    const LdCache old(system.map(cache_path).or_empty(), order);
    append(entries, old.entries());
    system.add_file(cache_path, MappedFile::holding(write_ld_cache(std::move(entries), order)),
                    *system.status(cache_path));
}

}  // namespace

std::vector<PackageSet> choose_companions(const std::vector<NewPackage>& packages) {
    const std::vector<PackageSet> conflicts = conflicts_among(packages);
    std::vector<PackageSet> companions(packages.size());
    for (size_t i = 0; i < packages.size(); ++i) {
        companions[i].set(i);
        PackageSet barred = conflicts[i];
        for (const bool of_any_version : {false, true})
            for (size_t j = 0; j < packages.size(); ++j) {
                if (barred[j] || (!of_any_version && packages[j].version != packages[i].version)) continue;
                companions[i].set(j);
                barred |= conflicts[j];
            }
    }
    return companions;
}

Installation install(const std::vector<NewPackage>& packages, const PackageSet& chosen, const std::string& home,
                     const std::shared_ptr<const FileTree>& system, const InstalledPackages& installed) {
    const auto tree = std::make_shared<LayeredTree>(system);
    const auto records = std::make_shared<NewPackages>();
    Installation installation{tree, records};
    records->records.resize(packages.size());
    for (size_t i = 0; i < packages.size(); ++i) {
        if (!chosen[i]) continue;
        records->records[i] = packages[i].record;
        for (const std::string& path : files_replaced_by(packages[i], *system, installed)) {
            tree->remove(path);
            if (is_library_name(path)) installation.changed_libraries.emplace(base_name(path));
        }
    }
    std::vector<std::string> new_libraries;
    for (size_t i = 0; i < packages.size(); ++i) {
        const NewPackage& package = packages[i];
        if (!chosen[i]) continue;
        // Only a wheel with files outside site-packages has that folder below a prefix.
        const auto place_of = [&](const std::string& path) {
            if (is_library_name(path)) new_libraries.push_back(path);
            return home != package.home && is_within(path, package.home) ? home + path.substr(package.home.size())
                                                                         : path;
        };
        for (const auto& [path, text] : package.links) tree->add_link(place_of(path), text);
        for (const std::string& source : package.loadable) {
            const std::string path = place_of(source);
            tree->graft(path, package.files, source);
            records->owners[tree->resolved(path)] = i;
        }
        for (const std::string& source : package.other_files) tree->graft(place_of(source), package.files, source);
    }
    for (const std::string& path : new_libraries) installation.changed_libraries.emplace(base_name(path));
    if (home == "/") run_ldconfig(*tree, new_libraries);
    return installation;
}

}  // namespace libdoctor
