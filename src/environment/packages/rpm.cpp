#include <array>
#include <utility>

#include "environment/packages/commands.h"
#include "environment/packages/records.h"
#include "environment/packages/sqlite_module.h"
#include "format/packages/rpm_header.h"
#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {
namespace {

/// A package may list files that it does not bring, and rpm may be told to skip some.
bool was_unpacked(const RpmHeader& header, size_t file) {
    constexpr uint32_t missing_ok_or_ghost = 8U | 64U;
    return (file >= header.count(RpmTag::file_flags) ||
            (header.number(RpmTag::file_flags, file) & missing_ok_or_ghost) == 0) &&
           (file >= header.count(RpmTag::file_states) || header.number<uint8_t>(RpmTag::file_states, file) == 0);
}

/// While another process has the database open, rpm's last changes are only in SQLite's write-ahead log. That is a
/// header, and then frames of a page each. A frame counts if it has the header's salt, and its transaction was
/// committed.
void apply_write_ahead_log(std::string& database, std::string_view text) {
    constexpr uint64_t header_size = 32;
    constexpr uint64_t frame_header_size = 24;
    const Bytes log(text, std::endian::big);
    if (!log.holds(0, header_size)) return;
    const uint64_t page_size = log.read<uint32_t>(8);
    const uint64_t most_bytes = database.size() + text.size();
    std::vector<uint64_t> uncommitted;
    for (uint64_t at = header_size;
         log.holds(at, frame_header_size + page_size) && text.substr(at + 8, 8) == text.substr(16, 8);
         at += frame_header_size + page_size) {
        uncommitted.push_back(at);
        const uint64_t size = log.read<uint32_t>(at + 4) * page_size;
        if (size == 0 || size > most_bytes) continue;
        database.resize(size);
        for (const uint64_t frame : std::exchange(uncommitted, {}))
            if (const uint64_t end = log.read<uint32_t>(frame) * page_size; end > 0 && end <= size)
                database.replace(end - page_size, page_size, text.substr(frame + frame_header_size, page_size));
    }
}

PackageContents rpm_contents(const RpmHeader& header) {
    constexpr size_t longest_directory = 4096;
    PackageContents contents;
    const std::vector<std::string_view> directories = header.strings(RpmTag::directories);
    const std::vector<std::string_view> names = header.strings(RpmTag::base_names);
    const std::vector<std::string_view> digests = header.strings(RpmTag::file_digests);
    for (size_t i = 0; i < names.size(); ++i) {
        const uint32_t index = header.number(RpmTag::directory_indexes, i);
        if (index >= directories.size() || directories[index].size() >= longest_directory || !was_unpacked(header, i))
            continue;
        contents.add_file(directories[index], names[i]);
        if (i < digests.size() && is_library_name(names[i]) && (digests[i].size() == 32 || digests[i].size() == 64))
            contents.recorded[join_path(directories[index], names[i])] = {
                .algorithm = digests[i].size() == 32 ? "MD5" : "SHA256", .digest = std::string(digests[i])};
    }
    // Paths, conditions and rpm's own features are not the names of packages.
    for (const std::string_view name : header.strings(RpmTag::required_names))
        if (!matches_any(name, "/* (* rpmlib(*")) contents.requirements.push_back({{std::string(name)}});
    return contents;
}

constexpr PackageManager rpm_manager{make_commands<SystemCommands>, nullptr, file_in_contents};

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

    apply_write_ahead_log(database, map_record(files, std::string(*place) + "-wal").bytes());
    sqlite.for_each_row(database, "SELECT blob FROM Packages", take);
    return records;
}

}  // namespace libdoctor
