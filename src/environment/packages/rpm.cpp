#include <array>

#include "environment/packages/commands.h"
#include "environment/packages/records.h"
#include "environment/packages/sqlite_module.h"
#include "format/packages/rpm_header.h"
#include "support/text.h"

namespace libdoctor {
namespace {

PackageContents rpm_contents(const RpmHeader& header) {
    constexpr size_t longest_directory = 4096;
    PackageContents contents;
    const std::vector<std::string_view> directories = header.strings(RpmTag::directories);
    const std::vector<std::string_view> names = header.strings(RpmTag::base_names);
    for (size_t i = 0; i < names.size(); ++i)
        if (const uint32_t index = header.number(RpmTag::directory_indexes, i);
            index < directories.size() && directories[index].size() < longest_directory)
            contents.add_file(directories[index], names[i]);
    // Paths, conditions and rpm's own features are not the names of packages.
    for (const std::string_view name : header.strings(RpmTag::required_names))
        if (!matches_any(name, "/* (* rpmlib(*")) contents.requirements.push_back({{std::string(name)}});
    return contents;
}

constexpr PackageManager rpm_manager{make_commands<SystemCommands>};

PackageRecord rpm_record(std::string_view blob) {
    const RpmHeader header(blob);
    PackageRecord record{
        &rpm_manager,
        {"rpm", header.string(RpmTag::name), header.string(RpmTag::version) + "-" + header.string(RpmTag::release)},
        {header.string(RpmTag::name)},
        [contents = rpm_contents(header)] { return contents; }};
    for (const std::string_view name : header.strings(RpmTag::provided_names)) record.names.emplace_back(name);
    return record;
}

}  // namespace

Records read_rpm_header(std::string_view blob) {
    try {
        return {rpm_record(blob)};
    } catch (const Malformed&) {
        return {};
    }
}

Records read_rpm_records(const FileTree& files) {
    constexpr std::array places{"/usr/lib/sysimage/rpm/rpmdb.sqlite", "/var/lib/rpm/rpmdb.sqlite"};
    const auto* place = std::ranges::find_if(places, [&](const char* path) { return files.is_file(path); });
    if (place == places.end()) return {};
    Records records;
    const auto take = [&](std::string_view blob) { append(records, read_rpm_header(blob)); };
    const SqliteModule& sqlite = sqlite_module();
    std::string database = map_record(files, *place).copy(0);
    sqlite.for_each_row(database, "SELECT blob FROM Packages", take);
    return records;
}

}  // namespace libdoctor
