#include "system/any_case.h"

#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {

std::string find_in_any_case(const FileTree& files, const std::string& path) {
    if (files.status(path)) return files.tidy(path);
    const std::string whole = normalize(files.absolute(path));
    std::string found = "/";
    for (const std::string_view part : split_words(whole, "/")) {
        std::string next = join_path(found, part);
        for (const DirectoryEntry& entry :
             files.status(next) ? std::vector<DirectoryEntry>() : files.list(found).or_empty())
            if (entry.name.size() == part.size() && lowercase(entry.name) == lowercase(part))
                next = join_path(found, entry.name);
        if (!files.status(next)) return {};
        found = std::move(next);
    }
    return found;
}

}  // namespace libdoctor
