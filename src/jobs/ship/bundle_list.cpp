#include "jobs/ship/bundle_list.h"

#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "libdoctor/error.h"
#include "support/escape.h"
#include "support/fnv.h"
#include "support/paths.h"
#include "support/text.h"
#include "system/disk_tree.h"

namespace libdoctor {
namespace {

constexpr std::string_view list_name = ".libdoctor-bundle";
constexpr std::string_view list_heading = "libdoctor-bundle 2";

/// All that a user could change about an entry, as one word.
std::string state_of(const FileTree& disk, const std::string& path, const FileStatus& top) {
    const FileStatus status = *disk.link_status(path);
    if (status.type == FileType::link) return fmt::format("link:{:016x}", fnv1a(*disk.read_link(path)));
    std::string state = fmt::format("{:04o}", status.mode & ~(status.type == FileType::directory ? 02000U : 0U));
    if (status.type == FileType::regular) state += fmt::format(":{:016x}", fnv1a(disk.map(path)->bytes()));
    if (status.owner != top.owner) state += ":owner";
    if (disk.has_capabilities(path)) state += ":capabilities";
    return state;
}

/// A line for each entry: its state, and its path from the top.
std::set<std::string> lines_for(const std::string& top, const std::string& skipped) {
    const auto disk = open_disk();
    // Whoever owns the list made the bundle.
    const FileStatus list = *disk->status(join_path(top, list_name));
    std::set<std::string> lines;
    for (std::vector<std::string> pending{""}; !pending.empty();) {
        const std::string folder = std::move(pending.back());
        pending.pop_back();
        const auto entries = disk->list(join_path(top, folder));
        if (!entries)
            throw Error(fmt::format("cannot read {}: {}", join_path(top, folder), error_text(entries.error())));
        for (const DirectoryEntry& entry : *entries) {
            const std::string path = join_path(folder, entry.name);
            if (path == list_name || join_path(top, path) == skipped) continue;
            if (entry.type == FileType::directory) pending.push_back(path);
            lines.insert(fmt::format("{} {}", state_of(*disk, join_path(top, path), list), printable(path)));
        }
    }
    return lines;
}

}  // namespace

void add_bundle_list(const StagedDirectory& stage) {
    stage.add_file(std::string(list_name), "", 0644);
    stage.add_file(std::string(list_name),
                   fmt::format("{}\n{}\n", list_heading, fmt::join(lines_for(stage.path(), ""), "\n")), 0644);
}

void require_replaceable(const std::string& directory, const std::string& workspace) {
    const auto disk = open_disk();
    if (!disk->link_status(directory)) return;
    const auto entries = disk->list(directory);
    if (entries && std::ranges::all_of(*entries, [&](const DirectoryEntry& entry) {
            return join_path(directory, entry.name) == workspace;
        }))
        return;
    const std::string list = disk->read_text(join_path(directory, list_name));
    if (list.empty()) throw Error(directory + " exists, and is not a libdoctor bundle. Name a new folder");
    if (!list.starts_with(list_heading))
        throw Error(directory +
                    " was bundled by an older libdoctor, so changes to it cannot be ruled out. Remove the folder, or "
                    "name a new one");
    const std::vector<std::string_view> listed_lines = split_words(list, "\r\n");
    const std::set<std::string_view> known(listed_lines.begin(), listed_lines.end());
    for (const std::string& line : lines_for(directory, workspace))
        if (!known.contains(line))
            throw Error(fmt::format(
                "{} was added to the bundle {} or has changed, and would be lost. Remove the folder, or name a new one",
                line.substr(line.find(' ') + 1), directory));
}

}  // namespace libdoctor
