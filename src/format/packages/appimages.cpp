#include "format/packages/appimages.h"

#include <fmt/format.h>

#include "format/packages/squashfs_protocol.h"
#include "support/text.h"
#include "system/file_tree.h"
#include "system/helper_program.h"

namespace libdoctor {
namespace {

/// The runtime ends with its section headers, and finds its payload by that.
uint64_t end_of_runtime(const Bytes& file, bool is_wide) {
    const uint64_t entry_size = file.read<uint16_t>(is_wide ? 58 : 46);
    return file.word(is_wide ? 40 : 32, is_wide) + (entry_size * file.read<uint16_t>(is_wide ? 60 : 48));
}

void read_squashfs(const std::string& path, uint64_t offset, const EntryVisitor& visit) {
    using Kind = ArchiveEntry::Kind;
    const HelperProgram helper("squashfs", "reading an AppImage");
    std::string answer;
    const auto ask = [&](SquashfsRequest request, const std::string& rest = {}) -> std::string_view {
        std::optional<std::string> given = helper.call(static_cast<char>(request) + rest);
        if (!given) throw Malformed("its squashfs is damaged");
        return answer = std::move(*given);
    };
    if (!ask(SquashfsRequest::open, fmt::format("{} {}", offset, path)).empty()) throw UnknownFormat(answer);
    while (!ask(SquashfsRequest::next_entry).empty()) {
        const std::vector<std::string_view> fields = split(answer, std::string(1, '\0'));
        const auto mode = static_cast<uint32_t>(leading_number(fields.at(0)));
        ArchiveEntry entry{.path = std::string(fields.at(2)),
                           .link = std::string(fields.at(3)),
                           .mode = mode & 07777U,
                           .stated_size = leading_number(fields.at(1)),
                           .read = [&] { return ask(SquashfsRequest::read); }};
        if (type_in_mode(mode) == FileType::regular) entry.kind = Kind::file;
        if (type_in_mode(mode) == FileType::directory) entry.kind = Kind::directory;
        if (type_in_mode(mode) == FileType::link) entry.kind = Kind::symlink;
        visit(entry);
    }
}

}  // namespace

Entries entries_of_appimage(std::string_view bytes, const std::string& path) {
    constexpr uint64_t superblock_size = 96;
    constexpr uint64_t size_field = 40;
    if (bytes[10] == 1) throw UnknownFormat("it is an AppImage of type 1");
    const Bytes file(bytes, bytes[5] == 2 ? std::endian::big : std::endian::little);
    const uint64_t offset = end_of_runtime(file, bytes[4] == 2);
    require_in_file(file, offset, superblock_size, "its payload");
    const Bytes payload(bytes.substr(offset), std::endian::little);
    if (!payload.text().starts_with("hsqs")) throw UnknownFormat("its payload is no squashfs");
    require_in_file(file, offset, payload.read<uint64_t>(size_field), "its payload");
    return {[path, offset](const EntryVisitor& visit) { read_squashfs(path, offset, visit); }, bytes.size()};
}

}  // namespace libdoctor
