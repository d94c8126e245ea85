#include "format/packages/rpm.h"

#include <charconv>
#include <map>

#include "format/packages/rpm_header.h"
#include "support/numbers.h"
#include "system/file_tree.h"
#include "system/scratch.h"

namespace libdoctor {
namespace {

/// Format 6, and any package with a file of 4 GB, has this and a number for each file. All else is in the header.
constexpr std::string_view numbered_entry = "07070X";

/// A header in a file has a magic number before it. Returns where it ends.
uint64_t end_of_rpm_header(const Bytes& file, uint64_t start) {
    require_in_file(file, start, 16, "the package's header");
    const uint64_t size = 16 + (uint64_t{16} * file.read<uint32_t>(start + 8)) + file.read<uint32_t>(start + 12);
    require_in_file(file, start, size, "the package's header");
    return start + size;
}

void read_numbered_entries(const RpmHeader& header, const Bytes& payload, const EntryVisitor& visit) {
    using Kind = ArchiveEntry::Kind;
    const std::vector<std::string_view> directories = header.strings(RpmTag::directories);
    const std::vector<std::string_view> names = header.strings(RpmTag::base_names);
    const std::vector<std::string_view> links = header.strings(RpmTag::link_targets);
    std::map<uint32_t, size_t> names_left;
    for (size_t i = 0; i < names.size(); ++i) ++names_left[header.number(RpmTag::file_inodes, i)];
    std::map<uint32_t, std::string> first_names;

    for (uint64_t at = 0;;) {
        require_in_file(payload, at, 16, "the list of files");
        const std::string_view mark = payload.slice(at, 16, "an entry").text();
        if (!mark.starts_with(numbered_entry)) return;  // The trailer is a plain cpio entry.
        size_t number = SIZE_MAX;
        std::from_chars(&mark[numbered_entry.size()], &mark[14], number, 16);
        const uint32_t directory =
            number < names.size() ? header.number(RpmTag::directory_indexes, number) : UINT32_MAX;
        if (directory >= directories.size() || number >= links.size())
            throw Malformed("an entry names no file of its header");

        const auto mode = header.number<uint16_t>(RpmTag::file_modes, number);
        const uint32_t inode = header.number(RpmTag::file_inodes, number);
        ArchiveEntry entry{.path = std::string(directories[directory]).append(names[number]),
                           .link = std::string(links[number]),
                           .mode = mode & 07777U};
        if (type_in_mode(mode) == FileType::directory) entry.kind = Kind::directory;
        if (type_in_mode(mode) == FileType::link) entry.kind = Kind::symlink;
        // Of hard links, the last has the contents.
        if (type_in_mode(mode) == FileType::link ||
            (type_in_mode(mode) == FileType::regular && --names_left[inode] == 0))
            entry.stated_size = header.number<uint64_t>(RpmTag::file_sizes, number);
        if (type_in_mode(mode) == FileType::regular) {
            const auto [first, is_first] = first_names.try_emplace(inode, entry.path);
            entry.kind = is_first ? Kind::file : Kind::hard_link;
            entry.link = first->second;
        }
        require_in_file(payload, at + 16, entry.stated_size, "a file");
        entry.read = read_once(payload.slice(at + 16, entry.stated_size, "a file").text());
        visit(entry);
        at = round_up(at + 16 + entry.stated_size, 4);
    }
}

}  // namespace

std::string_view header_of_rpm(std::string_view bytes) {
    constexpr uint64_t lead_size = 96;
    const Bytes file(bytes, std::endian::big);
    const uint64_t start = round_up(end_of_rpm_header(file, lead_size), 8);
    return bytes.substr(0, end_of_rpm_header(file, start)).substr(start + 8);
}

Entries entries_of_rpm(std::string_view bytes, const std::string& scratch_directory) {
    const std::string_view blob = header_of_rpm(bytes);
    const std::string_view payload(blob.end(), bytes.end());
    std::string start;
    archive_module().decompress(payload, 1, [&](std::string_view piece) { start = piece; });
    if (!start.starts_with(numbered_entry)) return entries_of(bytes);

    Scratch scratch(scratch_directory);
    archive_module().decompress(payload, most_unpacked_from(bytes.size()),
                                [&](std::string_view piece) { scratch.append(piece); });
    return {[header = RpmHeader(blob), unpacked = scratch.map_all().or_empty()](const EntryVisitor& visit) {
                read_numbered_entries(header, Bytes(unpacked.bytes(), std::endian::big), visit);
            },
            bytes.size()};
}

}  // namespace libdoctor
