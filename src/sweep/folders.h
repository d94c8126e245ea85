#pragma once

#include <string>
#include <vector>

#include "support/task_group.h"
#include "system/file_tree.h"

// Walking a tree. Links to directories are not followed.
namespace libdoctor {

enum class Links : uint8_t { to_files, all };

struct Folder {
    std::string path;
    bool is_readable = true;
    // Names, in order:
    std::vector<std::string> files;
    std::vector<std::string> links;
};

/// Of the tasks of a walk, so many are worth a thread.
constexpr uint64_t folders_for_a_helper = 4;

/// Has the group visit `top` and each folder below it, in no order. `visit` must last until the group has finished.
void walk_folders(const FileTree& files, std::string top, TaskGroup& group, const std::function<void(Folder)>& visit);

/// Regular files first, so that a file goes by its own name rather than by a link's. A folder that cannot be read
/// counts among those.
std::vector<std::string> files_under(const FileTree& files, const std::string& top, Links taken = Links::to_files);

bool may_lead_to_file(const FileTree& files, const std::string& link);

/// Whether an errno says that there is nothing at a path, and not that something cannot be read.
bool leads_nowhere(Errno error);

}  // namespace libdoctor
