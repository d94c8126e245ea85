#include "sweep/folders.h"

#include <utility>

#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {

bool leads_nowhere(Errno error) {
    return error == Errno::no_entry || error == Errno::not_directory || error == Errno::link_loop;
}

bool may_lead_to_file(const FileTree& files, const std::string& link) {
    const auto status = files.status(link);
    return status ? status->type == FileType::regular : !leads_nowhere(status.error());
}

void walk_folders(const FileTree& files, std::string top, TaskGroup& group, const std::function<void(Folder)>& visit) {
    group.add([&files, &group, &visit, path = std::move(top)] {
        auto entries = files.list(path);
        Folder folder{path, static_cast<bool>(entries)};
        for (auto& [name, type] : std::move(entries).or_empty()) {
            if (type == FileType::regular)
                folder.files.push_back(std::move(name));
            else if (type == FileType::link)
                folder.links.push_back(std::move(name));
            else if (type == FileType::directory && name != ".git" &&
                     !matches_any(join_path(path, name), "/proc /sys /dev"))
                walk_folders(files, join_path(path, name), group, visit);
        }
        visit(std::move(folder));
    });
}

std::vector<std::string> files_under(const FileTree& files, const std::string& top, Links taken) {
    std::vector<std::string> regular;
    std::vector<std::string> links;
    std::mutex mutex;
    const std::function visit = [&](Folder folder) {
        if (taken == Links::to_files)
            std::erase_if(folder.links, [&](const std::string& name) {
                return !may_lead_to_file(files, join_path(folder.path, name));
            });
        const std::scoped_lock lock(mutex);
        if (!folder.is_readable) regular.push_back(folder.path);
        for (const std::string& name : folder.files) regular.push_back(join_path(folder.path, name));
        for (const std::string& name : folder.links) links.push_back(join_path(folder.path, name));
    };
    TaskGroup group(folders_for_a_helper);
    walk_folders(files, top, group, visit);
    group.finish();
    std::ranges::sort(regular);
    std::ranges::sort(links);
    append(regular, std::move(links));
    return regular;
}

}  // namespace libdoctor
