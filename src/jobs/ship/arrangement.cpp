#include "jobs/ship/arrangement.h"

#include <fmt/format.h>

#include "diagnose/hosts/roles.h"
#include "format/ld_cache.h"
#include "libdoctor/error.h"
#include "loader/abi.h"

namespace libdoctor {
namespace {

/// A second name in the same folder is a link. In another it is a copy, as $ORIGIN differs there.
void put_at(Arrangement& arrangement, const std::string& key, const std::string& place) {
    std::string holder = place;
    if (const auto link = arrangement.links.find(place); link != arrangement.links.end())
        holder = join_path(directory_of(place), link->second);
    if (const auto taken = arrangement.copies.find(holder); taken != arrangement.copies.end()) {
        if (taken->second.key == key) return;
        throw Error(fmt::format("{} and {} would both be {}. Bundle their users apart, or with --standalone",
                                taken->second.key, key, place.substr(1)));
    }
    const auto [first, is_first] = arrangement.places.try_emplace(key, place);
    if (!is_first && directory_of(first->second) == directory_of(place))
        arrangement.links[place] = base_name(first->second);
    else
        arrangement.copies[place] = {key};
}

/// A plugin stays where its program looks for it.
std::string place_of_entry(const BundleContents& contents, const BundleEntry& entry,
                           std::vector<std::string>& remarks) {
    const Binary& binary = contents.files.at(entry.key).binary();
    const std::string name(base_name(entry.path));
    if (entry.is_program && entry.host.empty()) return "/bin/" + name;
    if (binary.has_any_export("qt_plugin_instance"))
        return fmt::format("/bin/{}/{}", base_name(directory_of(entry.key)), name);
    if (!entry.opened_as.empty() && !has_slash(entry.opened_as)) return "/lib/" + entry.opened_as;
    if (!contents.files.contains(entry.host)) return "/lib/" + name;

    add_once(remarks,
             "Plugins and helper programs keep their places relative to their program. One that is named by an "
             "absolute path or found on PATH is still loaded from there.");
    const std::string way =
        relative_path(directory_of(entry.host), contents.files.at(entry.key).tree->resolved(directory_of(entry.path)));
    return way.starts_with("../..") ? (entry.is_program ? "/bin/" : "/lib/") + name
                                    : normalize(fmt::format("/bin/{}/{}", way, name));
}

/// A program may open a library by any name that its folder has for it.
std::vector<std::string> other_names_of(const BundleContents& contents, const BundleEntry& entry) {
    const OriginalFile& file = contents.files.at(entry.key);
    if (entry.is_program || !entry.opened_as.empty()) return {};
    std::vector<std::string> names{std::string(file.binary().true_name(entry.path))};
    const std::string folder = directory_of(entry.path);
    for (const DirectoryEntry& other : file.tree->list(folder).or_empty())
        if (other.type == FileType::link && file.tree->is_same_file(join_path(folder, other.name), entry.key))
            add_once(names, other.name);
    return names;
}

Edits edits_to_move(const OriginalFile& file, const std::string& place) {
    const Binary& binary = file.binary();
    Edits edits;
    for (const auto& [name, key] : file.needs)
        if (has_slash(name)) edits.renamed_needs[name] = base_name(name);
    const std::string entry = join_path("$ORIGIN", relative_path(directory_of(place), "/lib"));
    const bool searches = !file.needs.empty() || !binary.search_entries().empty() || opens_libraries(binary);
    if (searches && binary.search_entries() != std::vector<std::string_view>{entry}) edits.search_path = {entry};
    return edits;
}

/// Notes each link and folder on the way to a file.
void follow_links(Arrangement& arrangement, const FileTree& tree, const std::string& path) {
    std::string here = "/";
    for (const std::string_view part : split_words(path, "/")) {
        const std::string next = normalize(join_path(here, part));
        arrangement.directories.insert(here);
        if (const auto text = tree.read_link(next); text && arrangement.links.try_emplace(next, *text).second)
            follow_links(arrangement, tree, join_path(here, *text));
        here = tree.resolved(next);
    }
}

/// glibc reads a program's $ORIGIN from /proc, which a chroot may lack.
Edits edits_for_root(const OriginalFile& file, const std::string& key) {
    const Binary& binary = file.binary();
    std::vector<std::string> entries;
    for (const std::string_view entry : binary.search_entries())
        entries.push_back(platform_of(PlatformId::linux).with_origin(entry, directory_of(key)));
    if (!binary.is_program() || std::ranges::equal(entries, binary.search_entries())) return {};
    return {.search_path = std::move(entries)};
}

/// Whatever led the loader to a library before, its own configuration does so now.
void configure_loaders(Arrangement& arrangement, const BundleContents& contents) {
    std::set<std::pair<std::string, std::string>> searched;  // Names, with keys.
    for (const auto& [key, file] : contents.files) searched.insert(file.needs.begin(), file.needs.end());
    for (const BundleEntry& entry : contents.entries) searched.emplace(entry.opened_as, entry.key);
    std::vector<CacheEntry> cache;
    std::map<std::string, std::set<std::string>> musl_paths;
    std::endian order = std::endian::native;
    for (const auto& [name, key] : searched) {
        const OriginalFile& file = contents.files.at(key);
        const auto path = std::ranges::find(file.paths, name, base_name);
        if (path == file.paths.end()) continue;
        const Abi& abi = abi_of(file.binary().architecture());
        order = file.binary().architecture().order;
        cache.push_back({name, *path, abi.cache_flags[0]});
        if (contents.files.contains(file.tree->resolved(abi.loader_path(Libc::musl))))
            musl_paths[fmt::format("/etc/ld-musl-{}.path", abi.musl_name)].insert(directory_of(*path));
    }
    for (const auto& [path, directories] : musl_paths)
        for (const std::string& directory : directories) arrangement.configuration[path] += directory + "\n";
    if (!cache.empty()) arrangement.configuration["/etc/ld.so.cache"] = write_ld_cache(std::move(cache), order);
}

}  // namespace

Arrangement arrange_to_move(const BundleContents& contents) {
    Arrangement arrangement;
    for (const BundleEntry& entry : contents.entries) {
        const std::string place = place_of_entry(contents, entry, arrangement.remarks);
        put_at(arrangement, entry.key, place);
        for (const std::string& name : other_names_of(contents, entry))
            put_at(arrangement, entry.key, join_path(directory_of(place), name));
    }
    for (const auto& [user, file] : contents.files)
        for (const auto& [name, key] : file.needs) put_at(arrangement, key, "/lib/" + std::string(base_name(name)));
    for (auto& [place, copy] : arrangement.copies) copy.edits = edits_to_move(contents.files.at(copy.key), place);
    return arrangement;
}

Arrangement arrange_as_root(const BundleContents& contents, const FileTree& system) {
    Arrangement arrangement;
    for (const std::string& path : contents.data) {
        if (!contents.files.contains(system.resolved(path))) arrangement.data.insert(system.resolved(path));
        follow_links(arrangement, system, path);
    }
    for (const BundleEntry& entry : contents.entries)
        for (const std::string& name : other_names_of(contents, entry))
            if (const std::string path = join_path(directory_of(entry.path), name);
                system.is_same_file(path, entry.key))
                follow_links(arrangement, system, path);
    for (const auto& [key, file] : contents.files) {
        arrangement.places[key] = key;
        arrangement.copies[key] = {key, edits_for_root(file, key)};
        for (const std::string& path : file.paths) follow_links(arrangement, *file.tree, path);
    }
    configure_loaders(arrangement, contents);
    return arrangement;
}

}  // namespace libdoctor
