#include <utility>

#include "environment/packages/commands.h"
#include "environment/packages/records.h"
#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {
namespace {

/// Without versions, and without the conflicts and paths that stand among them.
std::vector<std::string> apk_names(std::string_view field) {
    std::vector<std::string> names;
    for (const std::string_view word : split_words(field))
        if (!matches_any(word, "!* /*")) names.emplace_back(word.substr(0, word.find_first_of("=<>~")));
    return names;
}

PackageContents apk_contents(std::string_view entry) {
    PackageContents contents;
    std::string directory = "/";
    size_t files_seen = 0;
    for (const std::string_view line : split_words(entry, "\n")) {
        if (line.starts_with("F:")) directory = join_path("/", line.substr(2));
        if (line.starts_with("R:")) contents.add_file(directory, line.substr(2));
        if (line.starts_with("Z:Q1") && contents.files.size() > std::exchange(files_seen, contents.files.size()))
            contents.recorded[contents.files.back()] = {.algorithm = "SHA1",
                                                        .digest = base64_as_hexadecimal(line.substr(4))};
        for (const std::string_view word : split_words(line.starts_with("D:") ? line.substr(2) : ""))
            for (const std::string& name : apk_names(word))
                contents.requirements.push_back({.names = {name}, .versions = std::string(word.substr(name.size()))});
    }
    return contents;
}

/// A requirement is a relation and a version. ~ means a version that starts so.
bool apk_allows(const Requirement& requirement, const InstalledPackage& package) {
    const std::string_view versions = requirement.versions;
    const std::string_view relation = versions.substr(0, versions.find_first_not_of("<>=~"));
    const std::string_view bound = versions.substr(relation.size());
    const std::string& version = package.id().version;
    if (relation.empty() || (has_part(relation, "~") && version.starts_with(bound))) return true;
    if (version == bound || version.starts_with(std::string(bound) + "-r")) return has_part(relation, "=");
    // Suffixes such as _rc1 have an order of their own, so nothing is claimed about them.
    return has_part(version, "_") || has_part(bound, "_") ||
           has_part(relation, version_less(version, bound) ? "<" : ">");
}

constexpr PackageManager apk_manager{make_commands<SystemCommands>, apk_allows, file_in_contents};

}  // namespace

Records read_apk_records(const FileTree& files) {
    const MappedFile database = map_record(files, "/lib/apk/db/installed");
    Records records;
    for (std::string_view rest = database.bytes(); !rest.empty();) {
        const std::string_view entry = rest.substr(0, rest.find("\n\n"));
        rest.remove_prefix(std::min(entry.size() + 2, rest.size()));
        PackageRecord record{&apk_manager, {"apk"}, {}, [database, entry] { return apk_contents(entry); }};
        for (const std::string_view line : split_words(entry, "\n")) {
            if (line.starts_with("P:")) record.id.name = record.names.emplace_back(line.substr(2));
            if (line.starts_with("V:")) record.id.version = line.substr(2);
            if (line.starts_with("p:")) append(record.names, apk_names(line.substr(2)));
        }
        if (!record.id.name.empty()) records.push_back(std::move(record));
    }
    return records;
}

}  // namespace libdoctor
