#include "format/packages/packed_tree.h"

#include <climits>

#include <fmt/format.h>

#include "format/binary_format.h"
#include "format/elf/layout.h"
#include "format/macho/layout.h"
#include "libdoctor/error.h"
#include "support/paths.h"
#include "support/text.h"
#include "system/layered_tree.h"

namespace libdoctor {
namespace {

/// Model weights and the like, which nothing here reads and which could fill the scratch space.
bool is_bulk_data(const ArchiveEntry& entry, std::string_view start) {
    constexpr uint64_t largest_always_kept = 64U << 20U;
    return entry.stated_size > largest_always_kept && contains(start, '\0') && !format_of(start) &&
           !looks_like_archive(start) && !start.starts_with("SQLite format");
}

std::string prefix_below(const std::string& directory) { return directory == "/" ? directory : directory + "/"; }

}  // namespace

void PackedTree::unpack(const Entries& entries, const std::string& top, Mode mode) {
    ++archive_;
    packed_bytes_ += entries.packed_size;
    entries.for_each([&](const ArchiveEntry& entry) { add(entry, top, mode); });
}

void PackedTree::replace_contents(const std::string& path, std::string_view bytes) {
    count_bytes(bytes.size());
    contents_[link_status(path)->id.inode] = {scratch_.begin(), bytes.size(), bytes.size()};
    scratch_.append(bytes);
}

void PackedTree::remove(const std::string& path) {
    std::erase_if(nodes_, [&](const auto& node) { return is_within(node.first, path); });
}

void PackedTree::count_bytes(uint64_t more) {
    unpacked_bytes_ += std::min(more, most_bytes + 1);
    if (unpacked_bytes_ > most_bytes)
        throw Error(fmt::format("the archive unpacks to more than the limit of {} GB", most_bytes >> 30U));
    if (unpacked_bytes_ > most_unpacked_from(packed_bytes_))
        throw Error("the archive unpacks to more than the limit of 1 GB plus 100 times its own size");
}

PackedTree::Node PackedTree::new_node(FileType type, uint32_t mode) {
    const uint64_t inode = contents_.size();
    if (inode > most_entries)
        throw Error(fmt::format("the archive has more than the limit of {} entries", most_entries));
    contents_.emplace_back();
    return {.status = {.type = type, .id = {std::bit_cast<uintptr_t>(this), inode}, .mode = mode}, .archive = archive_};
}

/// Makes the directories above an entry. ".." cannot climb above `top`, and a symlink leads only to this tree's own
/// nodes.
std::string PackedTree::place_of(const std::string& top, std::string_view path) {
    std::string wanted = normalize(top + normalize("/" + std::string(path)));
    if (const auto known = nodes_.find(directory_of(wanted));
        known != nodes_.end() && known->second.status.type == FileType::directory && known->second.archive == archive_)
        return wanted;

    const LayeredTree view(std::shared_ptr<const FileTree>(std::shared_ptr<void>(), this), "/", "/");
    std::string directory = "/";
    const std::string above = directory_of(wanted);
    for (const std::string_view part : split_words(above, "/")) {
        directory = join_path(directory, part);
        if (nodes_.contains(directory) && nodes_[directory].status.type == FileType::link &&
            view.is_directory(directory))
            directory = view.resolved(directory);
        if (!is_directory(directory)) nodes_[directory] = new_node(FileType::directory, 0755);
        if (directory != "/") nodes_[directory].archive = archive_;
    }
    return join_path(directory, base_name(wanted));
}

void PackedTree::remove_below(const std::string& directory) {
    const std::string prefix = prefix_below(directory);
    for (auto at = nodes_.lower_bound(prefix); at != nodes_.end() && at->first.starts_with(prefix);)
        at = at->second.archive < archive_ ? nodes_.erase(at) : std::next(at);
}

void PackedTree::add(const ArchiveEntry& entry, const std::string& top, Mode mode) {
    using Kind = ArchiveEntry::Kind;
    count_bytes(entry.stated_size);
    if (top.size() + entry.path.size() + 1 >= longest_path)
        throw Error(fmt::format("the archive has a path beyond the limit of {} bytes", longest_path));
    if (std::ranges::count(normalize(entry.path), '/') > most_levels)
        throw Error(fmt::format("the archive has folders deeper than the limit of {}", most_levels));
    const std::string path = place_of(top, entry.path);
    const std::string_view name = base_name(path);
    if (name.empty() || path == top) return;
    if (mode == Mode::layer && name.starts_with(".wh.")) {
        const std::string hidden =
            name == ".wh..wh..opq" ? directory_of(path) : join_path(directory_of(path), name.substr(4));
        remove_below(hidden);
        if (const auto node = nodes_.find(hidden); node != nodes_.end() && node->second.archive < archive_)
            nodes_.erase(node);
        return;
    }

    Node node = new_node(FileType::regular, entry.mode);
    if (entry.kind == Kind::directory) node.status.type = FileType::directory;
    if (entry.kind == Kind::other) node.status.type = FileType::device;
    if (entry.kind == Kind::symlink) std::tie(node.status.type, node.link) = std::pair(FileType::link, entry.link);

    if (entry.kind == Kind::file) store_contents(entry, node.status.id.inode);
    if (entry.kind == Kind::hard_link) {
        const auto first = nodes_.find(place_of(top, entry.link));
        if (first == nodes_.end() || first->second.status.type == FileType::directory) return;
        const uint64_t inode = first->second.status.id.inode;
        // cpio sends the contents with the last name, and tar with the first.
        if (entry.stated_size > 0) store_contents(entry, inode);
        node = first->second;
        node.archive = archive_;
    }
    if (entry.kind != Kind::directory) remove_below(path);
    nodes_[path] = std::move(node);
}

void PackedTree::store_contents(const ArchiveEntry& entry, uint64_t inode) {
    Contents& contents = contents_[inode];
    contents = {scratch_.begin()};
    bool is_kept = true;
    // What is not kept is read all the same, as an entry may understate its size.
    for (std::string_view piece = entry.read(); !piece.empty(); piece = entry.read()) {
        if (is_kept) {
            scratch_.append(piece);
            contents.size_kept += piece.size();
        }
        if (contents.size == 0) is_kept = !is_bulk_data(entry, piece);
        contents.size += piece.size();
        if (contents.size > entry.stated_size)
            count_bytes(std::min<uint64_t>(piece.size(), contents.size - entry.stated_size));
    }
}

std::vector<std::string> PackedTree::paths() const {
    std::vector<std::string> found;
    for (const auto& [path, node] : nodes_)
        if (node.status.type == FileType::regular || node.status.type == FileType::link) found.push_back(path);
    return found;
}

Result<FileStatus> PackedTree::link_status(const std::string& path) const {
    if (path == "/")
        return FileStatus{.type = FileType::directory, .id = {std::bit_cast<uintptr_t>(this), 0}, .mode = 0755};
    const auto node = nodes_.find(path);
    if (node == nodes_.end()) return Failure{Errno::no_entry};
    FileStatus status = node->second.status;
    status.size = contents_[status.id.inode].size;
    return status;
}

Result<std::string> PackedTree::read_link(const std::string& path) const {
    if (link_status(path).or_empty().type != FileType::link) return Failure{Errno::invalid};
    return nodes_.find(path)->second.link;
}

Result<MappedFile> PackedTree::map(const std::string& path) const {
    if (!is_file(path)) return Failure{Errno::no_entry};
    const Contents& contents = contents_[link_status(path)->id.inode];
    if (contents.size_kept < contents.size) return Failure{Errno::too_large};
    return scratch_.map(contents.offset, contents.size);
}

Result<std::string> PackedTree::read_start(const std::string& path, size_t size) const {
    if (!is_file(path)) return Failure{Errno::no_entry};
    const Contents& contents = contents_[link_status(path)->id.inode];
    const uint64_t length = std::min<uint64_t>(size, contents.size);
    if (contents.size_kept < length) return Failure{Errno::too_large};
    return std::string(scratch_.map(contents.offset, length)->bytes());
}

Result<std::vector<DirectoryEntry>> PackedTree::list(const std::string& directory) const {
    if (!is_directory(directory)) return Failure{Errno::not_directory};
    const std::string prefix = prefix_below(directory);
    std::vector<DirectoryEntry> entries;
    for (auto at = nodes_.lower_bound(prefix); at != nodes_.end() && at->first.starts_with(prefix);) {
        const size_t slash = at->first.find('/', prefix.size());
        if (slash == std::string::npos) entries.push_back({at->first.substr(prefix.size()), at->second.status.type});
        at =
            slash == std::string::npos ? std::next(at) : nodes_.lower_bound(at->first.substr(0, slash) + char{'/' + 1});
    }
    return entries;
}

}  // namespace libdoctor
