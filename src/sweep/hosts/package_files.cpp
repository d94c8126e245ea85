#include "sweep/hosts/package_files.h"

#include <set>

#include <fmt/format.h>

#include "diagnose/hosts/roles.h"
#include "support/parallel.h"

namespace libdoctor {
namespace {

bool is_for_starting(const Binary& binary, const std::string& path) {
    return binary.is_program() && !is_library_name(path);
}

}  // namespace

PackageFiles::Files PackageFiles::open_all(const std::vector<std::string>& paths,
                                           const std::function<bool(const std::string&)>& passes) const {
    constexpr size_t most_files = 2000;
    constexpr size_t paths_for_a_thread = 64;
    Files opened;
    std::set<FileId> seen;
    for (size_t first = 0; first < paths.size() && opened.size() < most_files; first += most_files) {
        Files batch(std::min(most_files, paths.size() - first));
        for_each_in_parallel(batch.size(), paths_for_a_thread, [&](size_t i) {
            const std::string& path = paths[first + i];
            const FilePointer file = passes(path) ? loader.store().peek(files, path).or_empty() : nullptr;
            if (file && file->any_binary() != nullptr) batch[i] = {files.resolved(path), file};
        });
        for (File& each : batch)
            if (each.file && opened.size() < most_files && seen.insert(each.file->status.id).second)
                opened.push_back(std::move(each));
    }
    return opened;
}

const PackageFiles::Files& PackageFiles::below(const std::string& directory, unsigned depth) const {
    return by_directory_.get(fmt::format("{} {}", depth, directory), [&] {
        constexpr size_t most_folders = 5000;
        std::vector<std::string> paths;
        std::vector<std::pair<std::string, unsigned>> folders{{directory, 0}};
        for (size_t i = 0; i < std::min(folders.size(), most_folders); ++i) {
            const auto [folder, level] = folders[i];
            for (const DirectoryEntry& entry : files.list(folder).or_empty()) {
                if (entry.type == FileType::directory && level < depth)
                    folders.emplace_back(join_path(folder, entry.name), level + 1);
                else if (is_library_name(entry.name))
                    paths.push_back(join_path(folder, entry.name));
            }
        }
        return open_all(paths, [](const std::string&) { return true; });
    });
}

const PackageFiles::Files& PackageFiles::of(const InstalledPackage& package) const {
    return by_package_.get(&package, [&] {
        return open_all(package.contents().files, [&](const std::string& path) {
            return is_library_name(path) ||
                   (!path.ends_with(".py") && files.is_file(path) && files.status(path).or_empty().is_executable());
        });
    });
}

const PossibleHost* PackageFiles::as_host(const File& file, const Launch& like) const {
    const Binary* binary = file.file->binary_for(like.architecture);
    if (binary == nullptr) return nullptr;
    Launch launch = like;
    launch.opens.back() = {file.path};
    if (is_for_starting(*binary, file.path)) {
        launch.program = file.path;
        launch.opens.clear();
    }
    const auto& host = hosts_.get({launch}, [&]() -> std::optional<PossibleHost> {
        const Process process = loader.load(launch, {.only_finds_files = true});
        if (process.start != Start::dynamic || target_of(launch, process) == no_object) return std::nullopt;
        return PossibleHost(launch, process);
    });
    return host ? &*host : nullptr;
}

const CheckedTree::Hosts& PackageFiles::suppliers_in(const InstalledPackage& package, const Launch& like) const {
    LaunchKey surroundings{like};
    surroundings.launch.opens.back() = {};
    return suppliers_[&package].get(surroundings, [&] {
        CheckedTree::Hosts suppliers;
        for (const File& file : of(package)) {
            // Most have nothing to offer, which shows without loading them.
            const Binary* binary = file.file->binary_for(like.architecture);
            if (binary == nullptr || !may_supply_plugins(*binary, file.path, is_for_starting(*binary, file.path)))
                continue;
            if (const PossibleHost* host = as_host(file, like); host != nullptr && host->binary)
                suppliers.push_back(host);
        }
        return suppliers;
    });
}

bool PackageFiles::script_has(const std::string& script, std::string_view word) const {
    return words_.get(script + '\0' + std::string(word), [&] { return has_part(files.read_text(script), word); });
}

Plugin::Plugin(const PackageFiles& relatives, const CheckedTree& tree, const Object& object)
    : path(relatives.files.resolved(object.path)),
      file(object.file),
      binary(object.file, object.binary),
      package(relatives.packages.owner_of(path)),
      python(python_place_of(relatives.files, path)),
      was_installed(package != nullptr && package->was_installed()) {
    // One step more than its own, as a plugin's package often requires a mere name for its host's.
    if (package != nullptr) dependencies = package->dependencies(2);
    is_plugin = !is_meant_for_linking(path, *binary, was_installed) &&
                (was_installed || !is_named_for_linking(path) || tree.linkers_of(*file).empty());
}

}  // namespace libdoctor
