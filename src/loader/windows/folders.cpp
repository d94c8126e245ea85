#include "loader/windows/folders.h"

#include "support/paths.h"
#include "support/text.h"
#include "system/any_case.h"
#include "system/host.h"

namespace libdoctor {

std::string system_folder(const Launch& launch) {
    const std::string windows = launch.in_root ? find_in_any_case(*launch.files, "/Windows") : windows_folder();
    if (windows.empty()) return {};
    const std::string narrow = launch.architecture.wide ? "" : find_in_any_case(*launch.files, windows + "/SysWOW64");
    return narrow.empty() ? find_in_any_case(*launch.files, windows + "/System32") : narrow;
}

std::vector<std::string> folders_on_path(const Launch& launch) {
    std::vector<std::string> folders;
    for (const std::string_view entry : split_words(value_of(*launch.environment, "PATH"), ";\""))
        if (const std::string folder = find_windows_path(*launch.files, entry); !folder.empty())
            add_once(folders, folder);
    return folders;
}

std::vector<DllFolder> search_order(const Launch& launch, const std::string& opened) {
    using enum DllSearch::Order;
    const DllSearch::Order order = opened.empty() ? standard : launch.dll_search.order;
    std::vector<DllFolder> folders;
    if (order != standard && has_slash(opened))
        folders.push_back({directory_of(launch.files->tidy(opened)), Via::own_folder});
    if (!launch.program.empty() && (order != altered || folders.empty()))
        folders.push_back({directory_of(launch.files->tidy(launch.program)), Via::program_folder});
    for (const std::string& folder : opened.empty() ? std::vector<std::string>() : launch.dll_search.added)
        folders.push_back({folder, Via::added_folder});
    const std::string system = system_folder(launch);
    folders.push_back({system, Via::system_folder});
    if (order == safe) return folders;
    if (!system.empty()) folders.push_back({directory_of(system), Via::system_folder});
    if (!launch.in_root) folders.push_back({launch.files->working_directory(), Via::working_directory});
    for (std::string& folder : folders_on_path(launch)) folders.push_back({std::move(folder), Via::path_variable});
    return folders;
}

std::string FolderIndex::find(const FileTree& files, const std::string& folder, std::string_view name) const {
    const auto& listing = listings_.get({files.edition_below(folder), folder}, [&] {
        std::unordered_map<std::string, std::string> names;
        for (const DirectoryEntry& entry : files.list(folder).or_empty())
            names.try_emplace(lowercase(entry.name), entry.name);
        return names;
    });
    const auto found = listing.find(lowercase(name));
    return found == listing.end() ? "" : join_path(folder, found->second);
}

}  // namespace libdoctor
