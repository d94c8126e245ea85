#include "system/layered_tree.h"

#include <bit>
#include <climits>

#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {
namespace {

constexpr int most_links = 40;  // The kernel's limit.

void push_components(std::vector<std::string>& stack, std::string_view path) {
    const auto parts = split_words(path, "/");
    stack.insert(stack.end(), parts.rbegin(), parts.rend());
}

FileStatus invented_status(FileType type, const std::string& path) {
    return {.type = type, .id = {0, std::hash<std::string>()(path)}, .mode = 0755};
}

}  // namespace

LayeredTree::LayeredTree(std::shared_ptr<const FileTree> base, std::string top, std::string working_directory)
    : working_directory_(std::move(working_directory)) {
    grafts_["/"] = {std::move(base), std::move(top)};
}

LayeredTree::LayeredTree(const std::shared_ptr<const FileTree>& base)
    : LayeredTree(base, "/", base->working_directory()) {}

void LayeredTree::graft(const std::string& path, std::shared_ptr<const FileTree> source,
                        const std::string& source_path) {
    std::string real = source->resolved(source_path);
    grafts_[make_room(path)] = {std::move(source), std::move(real)};
}

void LayeredTree::add_link(const std::string& path, std::string text) { links_[make_room(path)] = std::move(text); }

void LayeredTree::remove(const std::string& path) { removed_.insert(make_room(path)); }

void LayeredTree::add_file(const std::string& path, MappedFile contents, FileStatus like) {
    like.size = contents.bytes().size();
    like.id = {0, std::bit_cast<uintptr_t>(contents.bytes().data())};  // Unique for as long as anyone holds the bytes.
    files_[make_room(path)] = {std::move(contents), like};
}

/// Invents the directories that lead to `path`, and returns its physical form.
std::string LayeredTree::make_room(const std::string& path) {
    note_change();
    std::string physical = "/";
    const std::string full = absolute(path);
    for (const std::string_view part : split_words(full, "/")) {
        const std::string directory = resolved(physical);
        std::set<std::string>& names = added_names_[directory];
        if (part != "." && part != "..") names.emplace(part);
        physical = normalize(join_path(directory, part));
    }
    removed_.erase(physical);
    return physical;
}

LayeredTree::Source LayeredTree::source_of(const std::string& physical) const {
    std::string above = grafts_.size() == 1 ? "/" : physical;
    while (!grafts_.contains(above)) above = directory_of(above);
    const Source& graft = grafts_.find(above)->second;
    std::string_view rest = std::string_view(physical).substr(above.size());
    if (rest.starts_with('/')) rest.remove_prefix(1);
    return {graft.tree, join_path(graft.path, rest)};
}

Result<FileStatus> LayeredTree::entry_status(const std::string& physical) const {
    if (removed_.contains(physical)) return Failure{Errno::no_entry};
    if (const auto file = files_.find(physical); file != files_.end()) return file->second.second;
    if (links_.contains(physical)) return invented_status(FileType::link, physical);
    const Source source = source_of(physical);
    const auto found = source.tree->link_status(source.path);
    if (!found && added_names_.contains(physical)) return invented_status(FileType::directory, physical);
    return found;
}

Result<std::string> LayeredTree::entry_link(const std::string& physical) const {
    if (const auto link = links_.find(physical); link != links_.end()) return link->second;
    const Source source = source_of(physical);
    return source.tree->read_link(source.path);
}

Result<LayeredTree::Position> LayeredTree::walk_from(Position start, std::string_view path, bool follow_last) const {
    std::vector<std::string> remaining;
    push_components(remaining, path);
    auto& [here, links_followed] = start;
    while (!remaining.empty()) {
        const std::string part = std::move(remaining.back());
        remaining.pop_back();
        if (part == "..") here = directory_of(here);
        if (part == "." || part == "..") continue;

        std::string next = join_path(here, part);
        const auto entry = entry_status(next);
        if (!entry) return entry.failure();
        if (entry->type == FileType::link && (follow_last || !remaining.empty())) {
            if (++links_followed > most_links) return Failure{Errno::link_loop};
            const auto text = entry_link(next);
            if (!text) return text.failure();
            if (is_absolute(*text)) here = "/";
            push_components(remaining, *text);
        } else if (entry->type != FileType::directory && !remaining.empty()) {
            return Failure{Errno::not_directory};
        } else {
            here = std::move(next);
        }
    }
    return start;
}

Result<std::string> LayeredTree::walk(const std::string& path, bool follow_last) const {
    if (path.empty()) return Failure{Errno::no_entry};
    if (path.size() >= longest_path) return Failure{Errno::name_too_long};
    const std::string full = absolute(path);
    Result<Position> position;
    std::string_view rest = full;
    if (added_names_.empty() && !full.ends_with('/')) {
        const std::string directory = directory_of(full);
        position = directories_.get(directory, [&] { return walk_from({}, directory + "/.", true); });
        rest = base_name(full);
    }
    if (position) position = walk_from(std::move(*position), rest, follow_last);
    return position ? Result(std::move(position->physical)) : position.failure();
}

Result<FileStatus> LayeredTree::status(const std::string& path) const {
    const auto physical = walk(path, true);
    return physical ? entry_status(*physical) : physical.failure();
}

Result<FileStatus> LayeredTree::link_status(const std::string& path) const {
    const auto physical = walk(path, false);
    return physical ? entry_status(*physical) : physical.failure();
}

Result<std::string> LayeredTree::read_link(const std::string& path) const {
    const auto physical = walk(path, false);
    return physical ? entry_link(*physical) : physical.failure();
}

Result<std::string> LayeredTree::real_path(const std::string& path) const { return walk(path, true); }

Result<MappedFile> LayeredTree::map(const std::string& path) const {
    const auto physical = walk(path, true);
    if (!physical) return physical.failure();
    if (const auto file = files_.find(*physical); file != files_.end()) return file->second.first;
    const Source source = source_of(*physical);
    return source.tree->map(source.path);
}

// The files of /proc and /sys cannot be mapped.
Result<std::string> LayeredTree::read_start(const std::string& path, size_t size) const {
    const auto physical = walk(path, true);
    if (!physical || files_.contains(*physical) || entry_status(*physical).or_empty().type != FileType::regular)
        return FileTree::read_start(path, size);
    const Source source = source_of(*physical);
    return source.tree->read_start(source.path, size);
}

std::vector<Result<std::string>> LayeredTree::read_starts(const std::string& directory,
                                                          std::span<const std::string> names, size_t size) const {
    const auto physical = walk(directory, true);
    if (!physical || added_names_.contains(*physical)) return FileTree::read_starts(directory, names, size);
    const Source source = source_of(*physical);
    return source.tree->read_starts(source.path, names, size);
}

Result<std::vector<DirectoryEntry>> LayeredTree::list(const std::string& directory) const {
    const auto physical = walk(directory, true);
    if (!physical) return physical.failure();
    const Source source = source_of(*physical);
    auto listing = source.tree->list(source.path);
    const auto added = added_names_.find(*physical);
    if (added == added_names_.end()) return listing;

    std::vector<DirectoryEntry> entries = std::move(listing).or_empty();
    std::erase_if(entries, [&](const DirectoryEntry& entry) { return added->second.contains(entry.name); });
    for (const std::string& name : added->second)
        if (const auto entry = entry_status(join_path(*physical, name))) entries.push_back({name, entry->type});
    std::ranges::sort(entries, {}, &DirectoryEntry::name);
    return entries;
}

MountFlags LayeredTree::mount_flags(const std::string& path) const {
    const Source source = source_of(resolved(path));
    return source.tree->mount_flags(source.path);
}

bool LayeredTree::has_capabilities(const std::string& path) const {
    const Source source = source_of(resolved(path));
    return source.tree->has_capabilities(source.path);
}

// Each fix that is tried makes such a tree, and differs from its base in one directory at most.
uint64_t LayeredTree::edition_below(const std::string& directory) const {
    const std::string physical = resolved(directory);
    const Source source = source_of(physical);
    const bool is_untouched = !added_names_.contains(physical) && source.path == physical &&
                              source.tree->resolved(absolute(directory)) == physical;
    return is_untouched ? source.tree->edition_below(physical) : FileTree::edition_below(directory);
}

}  // namespace libdoctor
