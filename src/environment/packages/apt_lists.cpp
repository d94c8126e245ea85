#include "environment/packages/apt_lists.h"

#include "environment/packages/records.h"
#include "format/packages/archive_module.h"
#include "support/parallel.h"
#include "support/text.h"

namespace libdoctor {
namespace {

/// The lines must be whole.
void add_package_names(std::string_view lines, std::vector<std::string>& names) {
    constexpr std::string_view label = "Package: ";
    for (size_t at = find_bytes(lines, label); at != std::string_view::npos; at = find_bytes(lines, label)) {
        const bool starts_line = at == 0 || lines[at - 1] == '\n';
        const std::string_view name = lines.substr(at + label.size(), lines.find('\n', at) - at - label.size());
        if (starts_line) names.emplace_back(name);
        lines.remove_prefix(at + label.size() + name.size());
    }
}

void read_plain_list(std::string_view list, std::vector<std::string>& names) {
    constexpr size_t piece_size = 4U << 20U;
    const auto start_of = [&](size_t piece) {
        return piece == 0 ? 0 : std::min(list.find('\n', piece * piece_size), list.size());
    };
    std::vector<std::vector<std::string>> pieces((list.size() / piece_size) + 1);
    for_each_in_parallel(pieces.size(), 1, [&](size_t i) {
        add_package_names(list.substr(start_of(i), start_of(i + 1) - start_of(i)), pieces[i]);
    });
    for (std::vector<std::string>& piece : pieces) append(names, std::move(piece));
}

void read_compressed_list(std::string_view list, std::vector<std::string>& names) {
    constexpr size_t longest_line = 256;
    std::string text;
    archive_module().decompress(list, uint64_t{1} << 30U, [&](std::string_view piece) {
        text += piece;
        const size_t whole = text.rfind('\n') + 1;
        add_package_names(std::string_view(text).substr(0, whole), names);
        text = text.substr(whole, longest_line);
    });
}

}  // namespace

std::vector<std::string> read_apt_lists(const FileTree& files) {
    std::vector<std::string> names;
    for (const std::string& path : files.glob("/var/lib/apt/lists/*_Packages*")) {
        const MappedFile list = map_record(files, path);
        path.ends_with("_Packages") ? read_plain_list(list.bytes(), names) : read_compressed_list(list.bytes(), names);
    }
    std::ranges::stable_sort(names);  // Merging gains from their being in order, by and large.
    return names;
}

}  // namespace libdoctor
