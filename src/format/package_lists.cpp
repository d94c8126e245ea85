#include "format/package_lists.h"

#include <optional>

#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {
namespace {

MappedFile map_record(const FileTree& files, const std::string& path) {
    return files.is_file(path) ? files.map(path).or_empty() : MappedFile();
}

bool has_line_starting(std::string_view text, const std::string& start) {
    return text.starts_with(start) || find_bytes(text, "\n" + start) != std::string_view::npos;
}

/// Records are named NAME-VERSION.dist-info, or NAME-VERSION-BUILD.json.
Package package_named(std::string manager, std::string_view record, int parts_after_name) {
    std::string_view version;
    record = record.substr(0, record.rfind('.'));
    for (int i = 0; i < parts_after_name && has_part(record, "-"); ++i) {
        version = record.substr(record.rfind('-') + 1);
        record = record.substr(0, record.rfind('-'));
    }
    return {std::move(manager), std::string(record), std::string(version)};
}

std::optional<Package> pip_owner(const FileTree& files, const std::string& site, const std::string& relative) {
    for (const DirectoryEntry& entry : files.list(site).or_empty()) {
        if (!entry.name.ends_with(".dist-info")) continue;
        const std::string records = join_path(site, entry.name);
        if (!has_line_starting(map_record(files, records + "/RECORD").bytes(), relative + ",")) continue;
        if (trim(files.read_text(records + "/INSTALLER")) != "conda") return package_named("pip", entry.name, 1);
    }
    return std::nullopt;
}

std::optional<Package> conda_owner(const FileTree& files, const std::string& prefix, const std::string& relative) {
    const std::string records = join_path(prefix, "conda-meta");
    for (const DirectoryEntry& entry : files.list(records).or_empty())
        if (entry.name.ends_with(".json") && find_bytes(map_record(files, join_path(records, entry.name)).bytes(),
                                                        '"' + relative + '"') != std::string_view::npos)
            return package_named("conda", entry.name, 2);
    return std::nullopt;
}

/// pip's and conda's records lie in a directory above the file.
std::optional<Package> owner_above(const FileTree& files, const std::string& path) {
    for (std::string above = directory_of(path); above != "/"; above = directory_of(above)) {
        const std::string relative = path.substr(above.size() + 1);
        if (auto package = pip_owner(files, above, relative)) return package;
        if (auto package = conda_owner(files, above, relative)) return package;
    }
    return std::nullopt;
}

std::string dpkg_version(const FileTree& files, const std::string& name) {
    const MappedFile status = map_record(files, "/var/lib/dpkg/status");
    std::string_view text = status.bytes();
    const std::string heading = "Package: " + name + "\n";
    const size_t start = text.starts_with(heading) ? 0 : find_bytes(text, "\n" + heading);
    if (start == std::string_view::npos) return {};
    text = text.substr(start);
    for (const std::string_view line : split_words(text.substr(0, text.find("\n\n")), "\n"))
        if (line.starts_with("Version: ")) return std::string(line.substr(9));
    return {};
}

/// Maps each way in which a record may spell a path to the path that was asked about.
using Spellings = std::multimap<std::string, std::string, std::less<>>;

void add_dpkg_owners(const FileTree& files, const Spellings& spellings, Owners& owners) {
    const std::string records = "/var/lib/dpkg/info";
    std::vector<DirectoryEntry> lists = files.list(records).or_empty();
    // There are thousands. Those named like one of the files go first, and mostly end the search.
    std::ranges::stable_partition(lists, [&](const DirectoryEntry& entry) {
        return std::ranges::any_of(spellings, [&](const auto& spelling) {
            const std::string_view stem = library_stem(spelling.first);
            return entry.name.starts_with(stem) || entry.name.starts_with(stem.substr(stem.starts_with("lib") ? 3 : 0));
        });
    });
    for (const DirectoryEntry& entry : lists) {
        if (std::ranges::all_of(spellings, [&](const auto& spelling) { return owners.contains(spelling.second); }))
            return;
        if (!entry.name.ends_with(".list") || entry.type != FileType::regular) continue;
        const MappedFile list = files.map(join_path(records, entry.name)).or_empty();
        for (const auto& [spelling, path] : spellings) {
            if (owners.contains(path) || !has_line_starting(list.bytes(), spelling + "\n")) continue;
            const std::string name = entry.name.substr(0, std::min(entry.name.find(':'), entry.name.size() - 5));
            owners[path] = {"dpkg", name, dpkg_version(files, name)};
        }
    }
}

void add_apk_owners(const FileTree& files, const Spellings& spellings, Owners& owners) {
    const MappedFile database = map_record(files, "/lib/apk/db/installed");
    Package package{"apk"};
    std::string directory;
    for (const std::string_view line : split_words(database.bytes(), "\n")) {
        if (line.starts_with("P:")) package.name = line.substr(2);
        if (line.starts_with("V:")) package.version = line.substr(2);
        if (line.starts_with("F:")) directory = join_path("/", line.substr(2));
        if (!line.starts_with("R:")) continue;
        for (auto [at, end] = spellings.equal_range(join_path(directory, line.substr(2))); at != end; ++at)
            owners.try_emplace(at->second, package);
    }
}

}  // namespace

Owners find_owners(const FileTree& files, const std::vector<std::string>& paths) {
    Owners owners;
    Spellings spellings;
    for (const std::string& path : paths) {
        const std::string real = files.resolved(path);
        if (const auto package = owner_above(files, real)) {
            owners[path] = *package;
            continue;
        }
        if (!matches_any(real, "/usr/* /lib* /bin/* /sbin/* /opt/* /etc/* /var/* /srv/* /app/*")) continue;
        // Where /lib is a link to /usr/lib, a package may still list its files under /lib.
        spellings.emplace(real, path);
        if (real.starts_with("/usr/") && files.is_same_file(real, real.substr(4)))
            spellings.emplace(real.substr(4), path);
    }
    if (spellings.empty()) return owners;
    add_dpkg_owners(files, spellings, owners);
    add_apk_owners(files, spellings, owners);
    return owners;
}

std::vector<std::string> distribution_names(const FileTree& files) {
    const std::string text =
        files.read_text(files.is_file("/etc/os-release") ? "/etc/os-release" : "/usr/lib/os-release");
    std::vector<std::string> names;
    for (const std::string_view line : split_words(text, "\r\n"))
        if (line.starts_with("ID=") || line.starts_with("ID_LIKE="))
            for (const std::string_view name : split_words(line.substr(line.find('=') + 1), " \"'"))
                names.emplace_back(name);
    return names;
}

}  // namespace libdoctor
