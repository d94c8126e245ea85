#pragma once

#include <unordered_map>

#include "loader/launch.h"
#include "loader/process.h"
#include "support/memo.h"

namespace libdoctor {

struct DllFolder {
    std::string path;  ///< Empty for System32, where that cannot be seen.
    Via via;
};

/// System32, or SysWOW64 for a 32-bit process. Empty if the files of Windows are not in the tree.
std::string system_folder(const Launch& launch);

/// The folders of PATH that exist.
std::vector<std::string> folders_on_path(const Launch& launch);

/// Where Windows looks, in order, for everything that one call loads. `opened` is empty at the start of the program.
std::vector<DllFolder> search_order(const Launch& launch, const std::string& opened);

/// Looks names up in any letter case, and reads each folder once. Safe from several threads.
class FolderIndex {
public:
    /// Empty if the folder has no such entry.
    std::string find(const FileTree& files, const std::string& folder, std::string_view name) const;

private:
    TupleMemo<std::unordered_map<std::string, std::string>, uint64_t, std::string> listings_;
};

}  // namespace libdoctor
