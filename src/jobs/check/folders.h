#pragma once

#include <string>
#include <vector>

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

/// In no order.
std::vector<Folder> folders_under(const FileTree& files, const std::string& top, unsigned jobs,
                                  Links taken = Links::to_files);

/// Regular files first, so that a file goes by its own name rather than by a link's. A folder that cannot be read
/// counts among those.
std::vector<std::string> files_under(const FileTree& files, const std::string& top, unsigned jobs,
                                     Links taken = Links::to_files);

/// Whether an errno says that there is nothing at a path, and not that something cannot be read.
bool leads_nowhere(int error);

}  // namespace libdoctor
