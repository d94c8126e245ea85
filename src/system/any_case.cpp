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

std::string find_windows_path(const FileTree& files, std::string_view path) {
    const std::string own = from_windows_path(path);
    if (!is_on_drive(own)) return find_in_any_case(files, own);
    return files.status(own) ? files.tidy(own)
                             : find_in_any_case(files, normalize("/" + own.substr(own.find(':') + 1)));
}

}  // namespace libdoctor
