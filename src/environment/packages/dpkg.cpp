#include <array>

#include "environment/packages/commands.h"
#include "environment/packages/debian_versions.h"
#include "environment/packages/records.h"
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

constexpr PackageManager dpkg_manager{make_commands<AptCommands>, dpkg_allows};

PackageRecord dpkg_record(const DpkgEntry& entry, std::function<PackageContents()> read_contents) {
    PackageRecord record{&dpkg_manager,
                         {"dpkg", std::string(entry.name), std::string(entry.version)},
                         {std::string(entry.name)},
                         std::move(read_contents)};
    for (Requirement& provided : read_relations(entry.provides, false)) append(record.names, std::move(provided.names));
    return record;
}

PackageContents installed_contents(const FileTree& files, const DpkgEntry& entry) {
    PackageContents contents{.requirements = requirements_of(entry)};
    const std::string start = "/var/lib/dpkg/info/" + std::string(entry.name);
    // Only a package that can be installed for several architectures at once has one in its list's name.
    for (const std::string& name : {start + ":" + std::string(entry.architecture) + ".list", start + ".list"}) {
        const std::string list = files.read_text(name);
        for (const std::string_view line : split(list, "\n")) contents.add_file("/", line);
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
    Records records;
    for (const DpkgEntry& entry : read_dpkg_entries(status.bytes()))
        records.push_back(dpkg_record(entry, [&files, status, entry] { return installed_contents(files, entry); }));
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
