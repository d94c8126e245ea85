#include <array>

#include "environment/packages/commands.h"
#include "environment/packages/records.h"
#include "environment/versions/debian_versions.h"
#include "support/text.h"

namespace libdoctor {
namespace {

struct DpkgEntry {
    std::string_view name, version, architecture, status, provides, depends, pre_depends, recommends;
};

/// "a (>= 1) | b:any, c" gives {a, b} and {c}.
std::vector<Requirement> read_relations(std::string_view field, bool is_optional) {
    std::vector<Requirement> requirements;
    for (const std::string_view group : split_words(field, ",")) {
        Requirement& requirement = requirements.emplace_back(Requirement{.is_optional = is_optional});
        for (const std::string_view choice : split_words(group, "|"))
            requirement.names.emplace_back(trim(choice).substr(0, trim(choice).find_first_of(" (:")));
        if (const auto parts = split(group, "()"); parts.size() == 3 && requirement.names.size() == 1)
            requirement.versions = parts[1];
    }
    return requirements;
}

std::vector<Requirement> requirements_of(const DpkgEntry& entry) {
    std::vector<Requirement> requirements = read_relations(entry.depends, false);
    append(requirements, read_relations(entry.pre_depends, false));
    append(requirements, read_relations(entry.recommends, true));
    return requirements;
}

class AptCommands final : public SystemCommands {
public:
    using SystemCommands::SystemCommands;
    ManagerCommand satisfy(const Requirements& /*unmet*/) const override {
        return {site_.as_root("apt-get install --fix-broken")};
    }
};

bool dpkg_allows(const Requirement& requirement, const InstalledPackage& package) {
    return meets_debian_relation(package.id().version, requirement.versions);
}

/// A line is DIGEST, two spaces, and the path without its first slash.
RecordedFile dpkg_file(const InstalledPackage& package, const std::string& path) {
    constexpr size_t digest_size = 32;
    const FileTree& files = package.database().files();
    for (const std::string& name : files.glob("/var/lib/dpkg/info/" + package.id().name + "*.md5sums")) {
        if (!matches_any(base_name(name).substr(package.id().name.size()), ".md5sums :*")) continue;
        const std::string sums = files.read_text(name);
        if (const size_t at = sums.find("  " + path.substr(1) + "\n"); at != std::string::npos && at >= digest_size)
            return {.algorithm = "MD5", .digest = sums.substr(at - digest_size, digest_size)};
    }
    return {};
}

/// The last pattern that fits decides.
bool dpkg_leaves_out(const FileTree& files, const std::string& path) {
    std::string settings;
    for (const std::string& file : files.glob("/etc/dpkg/dpkg.cfg.d/*")) settings += files.read_text(file) + "\n";
    settings += files.read_text("/etc/dpkg/dpkg.cfg");
    bool is_excluded = false;
    for (const std::string_view line : split_words(settings, "\n"))
        if (const auto words = split_words(line, " \t=\"'");
            words.size() == 2 && matches_any(words[0], "path-exclude path-include") && matches(path, words[1]))
            is_excluded = words[0] == "path-exclude";
    return is_excluded;
}

constexpr PackageManager dpkg_manager{make_commands<AptCommands>, dpkg_allows, dpkg_file, dpkg_leaves_out};

/// Where a file goes instead, and the one package that is exempt. By the path that the packages list.
using Diversions = std::map<std::string, std::pair<std::string, std::string>, std::less<>>;

Diversions read_diversions(const FileTree& files) {
    const std::string text = files.read_text("/var/lib/dpkg/diversions");
    const std::vector<std::string_view> lines = split_words(text, "\n");
    Diversions diversions;
    for (size_t i = 0; i + 2 < lines.size(); i += 3)
        diversions[std::string(lines[i])] = {std::string(lines[i + 1]), std::string(lines[i + 2])};
    return diversions;
}

PackageRecord dpkg_record(const DpkgEntry& entry, std::function<PackageContents()> read_contents) {
    PackageRecord record{&dpkg_manager,
                         {"dpkg", std::string(entry.name), std::string(entry.version)},
                         {std::string(entry.name)},
                         std::move(read_contents)};
    for (Requirement& provided : read_relations(entry.provides, false)) append(record.names, std::move(provided.names));
    return record;
}

PackageContents installed_contents(const FileTree& files, const DpkgEntry& entry, const Diversions& diversions) {
    PackageContents contents{.requirements = requirements_of(entry)};
    const std::string start = "/var/lib/dpkg/info/" + std::string(entry.name);
    // Only a package that can be installed for several architectures at once has one in its list's name.
    for (const std::string& name : {start + ":" + std::string(entry.architecture) + ".list", start + ".list"}) {
        const std::string list = files.read_text(name);
        for (const std::string_view line : split(list, "\n")) {
            const auto diverted = diversions.find(line);
            contents.add_file("/", diverted == diversions.end() || diverted->second.second == entry.name
                                       ? line
                                       : diverted->second.first);
        }
    }
    return contents;
}

std::vector<DpkgEntry> read_dpkg_entries(std::string_view text) {
    constexpr auto fields = std::to_array<std::pair<std::string_view, std::string_view DpkgEntry::*>>({
        {"Package: ", &DpkgEntry::name},
        {"Version: ", &DpkgEntry::version},
        {"Architecture: ", &DpkgEntry::architecture},
        {"Status: ", &DpkgEntry::status},
        {"Provides: ", &DpkgEntry::provides},
        {"Depends: ", &DpkgEntry::depends},
        {"Pre-Depends: ", &DpkgEntry::pre_depends},
        {"Recommends: ", &DpkgEntry::recommends},
    });
    std::vector<DpkgEntry> entries(1);
    for (const std::string_view line : split(text, "\n")) {
        if (line.empty()) entries.emplace_back();
        for (const auto& [label, field] : fields)
            if (line.starts_with(label)) entries.back().*field = trim(line.substr(label.size()));
    }
    std::erase_if(entries, [](const DpkgEntry& entry) {
        return entry.name.empty() || matches_any(entry.status, "*config-files *not-installed");
    });
    return entries;
}

/// A control file is typed by hand. Its fields may go on over lines, in any letter case, with no space after the colon.
std::string as_dpkg_would_record(std::string_view control) {
    const std::string unfolded = replace_all(replace_all(control, "\n ", " "), "\n\t", " ");
    std::string text;
    for (const std::string_view line : split_words(unfolded, "\r\n")) {
        const std::string label = lowercase(line.substr(0, line.find(':')));
        for (const std::string_view field : split_words("Package Version Provides Depends Pre-Depends Recommends"))
            if (label == lowercase(field) && label.size() < line.size())
                text.append(field).append(": ").append(line.substr(label.size() + 1)).append("\n");
    }
    return text;
}

}  // namespace

Records read_dpkg_records(const FileTree& files) {
    const MappedFile status = map_record(files, "/var/lib/dpkg/status");

    const auto diversions = std::make_shared<const Diversions>(read_diversions(files));
    std::vector<DpkgEntry> entries = read_dpkg_entries(status.bytes());
    auto native = std::ranges::find(entries, "dpkg", &DpkgEntry::name);
    if (native == entries.end())
        native = std::ranges::find_if(entries, [](const DpkgEntry& each) { return each.architecture != "all"; });
    const auto is_foreign = [own = native == entries.end() ? "" : native->architecture](const DpkgEntry& entry) {
        return !entry.architecture.empty() && entry.architecture != "all" && entry.architecture != own;
    };
    // Of two packages with one name, the later one meets the requirements.
    std::ranges::stable_partition(entries, is_foreign);
    Records records;
    for (const DpkgEntry& entry : entries) {
        records.push_back(dpkg_record(
            entry, [&files, status, entry, diversions] { return installed_contents(files, entry, *diversions); }));
        if (is_foreign(entry)) records.back().build = ":" + std::string(entry.architecture);
    }
    return records;
}

Records read_deb_control(const std::string& text) {
    const std::string plain = as_dpkg_would_record(text);
    Records records;
    for (const DpkgEntry& entry : read_dpkg_entries(plain))
        records.push_back(dpkg_record(
            entry, [contents = PackageContents{.requirements = requirements_of(entry)}] { return contents; }));
    return records;
}

}  // namespace libdoctor
