#include "jobs/check/folders.h"

#include <cerrno>
#include <utility>

#include "support/parallel.h"
#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {
namespace {

bool may_lead_to_file(const FileTree& files, const std::string& link) {
    const auto status = files.status(link);
    return status ? status->type == FileType::regular : !leads_nowhere(status.error());
}

/// Returns the paths of the folders in it.
std::vector<std::string> read_folder(const FileTree& files, Folder& folder, Links taken) {
    std::vector<std::string> inner;
    auto entries = files.list(folder.path);
    folder.is_readable = static_cast<bool>(entries);
    for (auto& [name, type] : *entries) {
        if (type == FileType::regular)
            folder.files.push_back(std::move(name));
        else if (type == FileType::directory)
            inner.push_back(join_path(folder.path, name));
        else if (type == FileType::link &&
                 (taken == Links::all || may_lead_to_file(files, join_path(folder.path, name))))
            folder.links.push_back(std::move(name));
    }
    std::erase_if(inner, [](const std::string& path) { return matches_any(path, "/proc /sys /dev */.git"); });
    return inner;
}

}  // namespace

bool leads_nowhere(int error) { return error == ENOENT || error == ENOTDIR || error == ELOOP; }

std::vector<Folder> folders_under(const FileTree& files, const std::string& top, unsigned jobs, Links taken) {
    constexpr size_t folders_for_a_thread = 32;
    std::vector<Folder> folders{{top}};
    for (size_t done = 0; done < folders.size();) {
        std::vector<std::vector<std::string>> below(folders.size() - done);
        for_each_in_parallel(below.size(), threads_for(below.size() / folders_for_a_thread, jobs),
                             [&](size_t i) { below[i] = read_folder(files, folders[done + i], taken); });
        done = folders.size();
        for (std::vector<std::string>& paths : below)
            for (std::string& path : paths) folders.push_back({std::move(path)});
    }
    return folders;
}

std::vector<std::string> files_under(const FileTree& files, const std::string& top, unsigned jobs, Links taken) {
    std::vector<std::string> regular;
    std::vector<std::string> links;
    for (const Folder& folder : folders_under(files, top, jobs, taken)) {
        if (!folder.is_readable) regular.push_back(folder.path);
        for (const std::string& name : folder.files) regular.push_back(join_path(folder.path, name));
        for (const std::string& name : folder.links) links.push_back(join_path(folder.path, name));
    }
    std::ranges::sort(regular);
    std::ranges::sort(links);
    append(regular, std::move(links));
    return regular;
}

}  // namespace libdoctor
