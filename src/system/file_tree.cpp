#include "system/file_tree.h"

#include <atomic>

#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {

Result<std::string> FileTree::read_start(const std::string& path, size_t size) const {
    const auto found = status(path);
    if (!found || found->type != FileType::regular) return Failure{found ? Errno::no_device : found.error()};
    const auto mapped = map(path);
    if (!mapped) return mapped.failure();
    return std::string(mapped->bytes().substr(0, size));
}

std::vector<Result<std::string>> FileTree::read_starts(const std::string& directory, std::span<const std::string> names,
                                                       size_t size) const {
    std::vector<Result<std::string>> starts;
    for (const std::string& name : names) starts.push_back(read_start(join_path(directory, name), size));
    return starts;
}

// An address would not do: it is used again once its tree is gone.
uint64_t FileTree::new_edition() {
    static std::atomic<uint64_t> count = 0;
    return ++count;
}

bool FileTree::is_file(const std::string& path) const {
    const auto found = status(path);
    return found && found->type == FileType::regular;
}

bool FileTree::is_directory(const std::string& path) const {
    const auto found = status(path);
    return found && found->type == FileType::directory;
}

bool FileTree::is_same_file(const std::string& one, const std::string& other) const {
    const auto first = status(one);
    const auto second = status(other);
    return first && second && first->id == second->id;
}

std::string FileTree::read_text(const std::string& path) const {
    const auto found = status(path);
    return found && found->type == FileType::regular ? read_start(path, found->size).or_empty() : std::string();
}

std::string FileTree::absolute(std::string_view path) const {
    if (is_absolute(path)) return std::string(path);
    while (path.starts_with("./")) path.remove_prefix(std::min(path.find_first_not_of('/', 1), path.size()));
    return join_path(working_directory(), path == "." ? "" : path);
}

std::string FileTree::tidy(std::string_view path) const {
    const std::string full = absolute(path);
    std::string folded = normalize(full);
    if (!has_part(full, "..") || is_same_file(full, folded)) return folded;
    const auto directory = real_path(directory_of(full));
    return directory ? normalize(join_path(*directory, base_name(full))) : folded;
}

std::string FileTree::resolved(const std::string& path) const {
    const auto real = real_path(path);
    return real ? *real : tidy(path);
}

std::vector<std::string> FileTree::glob(std::string_view pattern) const {
    std::vector<std::string> paths{"/"};
    for (const std::string_view part : split_words(pattern, "/")) {
        std::vector<std::string> longer;
        for (const std::string& path : paths) {
            if (part.find_first_of("*?") == std::string_view::npos) {
                if (link_status(join_path(path, part))) longer.push_back(join_path(path, part));
                continue;
            }
            for (const DirectoryEntry& entry : list(path).or_empty())
                if (matches(entry.name, part) && !entry.name.starts_with('.'))
                    longer.push_back(join_path(path, entry.name));
        }
        paths = std::move(longer);
    }
    return paths;
}

}  // namespace libdoctor
