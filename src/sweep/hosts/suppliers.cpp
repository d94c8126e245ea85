#include "sweep/hosts/suppliers.h"

#include "knowledge/libraries.h"
#include "support/paths.h"

namespace libdoctor {
namespace {

Suppliers::Files pointers_to(const std::vector<Suppliers::File>& files) {
    Suppliers::Files pointers;
    pointers.reserve(files.size());
    for (const Suppliers::File& file : files) pointers.push_back(&file);
    return pointers;
}

}  // namespace

Suppliers::File::File(std::string real_path, FilePointer opened)
    : path(std::move(real_path)),
      file(std::move(opened)),
      is_program(binary().is_program() && !is_library_name(path)),
      is_everyday(!is_program && is_everyday_library(binary().true_name(path))) {}

std::vector<Suppliers::File> Suppliers::open_all(const std::vector<std::string>& paths) const {
    constexpr size_t most_files = 10'000;  // Each stays mapped.
    std::vector<File> opened;
    std::set<FileId> seen;
    for (size_t i = 0; i < paths.size() && opened.size() < most_files; ++i)
        if (const FilePointer file = store_.peek(files_, paths[i]).or_empty();
            file && file->any_binary() != nullptr && seen.insert(file->status.id).second)
            opened.emplace_back(files_.resolved(paths[i]), file);
    return opened;
}

Suppliers::Files Suppliers::of(const InstalledPackage& package) const {
    return pointers_to(by_package_.get(&package, [&] {
        std::vector<std::string> paths = package.contents().files;
        std::erase_if(paths, [&](const std::string& path) {
            return !is_library_name(path) &&
                   (path.ends_with(".py") || !files_.is_file(path) || !files_.status(path)->is_executable());
        });
        return open_all(paths);
    }));
}

Suppliers::Files Suppliers::below(const std::string& directory, unsigned depth) const {
    return pointers_to(by_folder_.get({directory, depth}, [&] {
        constexpr size_t most_folders = 5000;
        std::vector<std::string> paths;
        std::vector<std::pair<std::string, unsigned>> folders{{directory, 0}};
        for (size_t i = 0; i < std::min(folders.size(), most_folders); ++i) {
            const auto [folder, level] = folders[i];
            for (const DirectoryEntry& entry : files_.list(folder).or_empty()) {
                if (entry.type == FileType::directory && level < depth)
                    folders.emplace_back(join_path(folder, entry.name), level + 1);
                else if (is_library_name(entry.name))
                    paths.push_back(join_path(folder, entry.name));
            }
        }
        return open_all(paths);
    }));
}

const Suppliers::Index& Suppliers::index() const {
    return index_.get([&] {
        Index made{open_all(target_paths_)};
        made.all = pointers_to(made.files);
        for (const File& file : made.files) {
            made.ids.insert(file.file->status.id);
            for (const std::string_view need : file.binary().needed_names())
                made.by_need[base_name(need)].push_back(&file);
        }
        return made;
    });
}

Suppliers::Files Suppliers::targets_that_need(std::string_view library) const {
    const auto found = index().by_need.find(library);
    return found == index().by_need.end() ? Files() : found->second;
}

}  // namespace libdoctor
