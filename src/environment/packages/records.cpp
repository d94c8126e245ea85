#include "environment/packages/records.h"

#include <array>

#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {
namespace {

/// Nine in ten of the files that records list are of these kinds.
bool is_mere_data(std::string_view path) {
    constexpr auto endings = std::to_array<std::string_view>(
        {".pyc", ".h", ".hpp", ".gz", ".html", ".png", ".svg", ".mo", ".json", ".txt", ".pyi", ".pm", ".cmake", "/."});
    constexpr auto places = std::to_array<std::string_view>(
        {"/usr/share/doc/", "/usr/share/man/", "/usr/share/locale/", "/usr/share/icons/", "/usr/include/"});
    const auto ends_so = [&](std::string_view ending) {
        return path.back() == ending.back() && path.ends_with(ending);
    };
    const auto starts_so = [&](std::string_view place) { return path.starts_with(place); };
    return std::ranges::any_of(endings, ends_so) || (path[0] == '/' && std::ranges::any_of(places, starts_so));
}

}  // namespace

void PackageContents::add_file(std::string_view directory, std::string_view path) {
    if (path.empty() || is_mere_data(path)) return;
    files.push_back(path.starts_with('.') ? normalize(join_path(directory, path)) : join_path(directory, path));
}

void PackageContents::add_folder(const FileTree& tree, const std::string& top) {
    for (std::vector<std::string> pending{top}; !pending.empty();) {
        const std::string directory = std::move(pending.back());
        pending.pop_back();
        for (const DirectoryEntry& entry : tree.list(directory).or_empty()) {
            if (entry.type != FileType::directory)
                add_file(directory, entry.name);
            else if (entry.name != "node_modules")
                pending.push_back(join_path(directory, entry.name));
        }
    }
}

MappedFile map_record(const FileTree& files, const std::string& path) {
    return files.is_file(path) ? files.map(path).or_empty() : MappedFile();
}

Records folder_record(const FileTree& files, const std::string& folder, const PackageManager& manager, Package id,
                      std::string place) {
    const std::string name = id.name;
    const auto read = [&files, folder] {
        PackageContents contents;
        contents.add_folder(files, folder);
        return contents;
    };
    return {{.manager = &manager,
             .id = std::move(id),
             .names = {name},
             .read_contents = read,
             .place = std::move(place),
             .path = folder}};
}

std::string base64_as_hexadecimal(std::string_view text) {
    constexpr std::string_view letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789";
    std::string bytes;
    size_t bits = 0;
    size_t count = 0;
    for (const char c : text.substr(0, text.find('='))) {
        const size_t last_two = c == '+' || c == '-' ? 62 : 63;
        bits = (bits << 6U) | std::min(letters.find(c), last_two);
        count += 6;
        if (count >= 8) bytes += static_cast<char>(bits >> (count -= 8));
    }
    return hexadecimal(bytes);
}

}  // namespace libdoctor
