#include "diagnose/search/asar.h"

#include <fmt/format.h>

#include "diagnose/search/rules.h"
#include "format/bytes.h"
#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {
namespace {

/// The archive starts with four numbers, of which the last is the size of the JSON index that follows.
bool lists_file(std::string_view archive, std::string_view name) {
    constexpr size_t header_size = 16;
    if (archive.size() < header_size) return false;
    const auto size = Bytes(archive, std::endian::little).read<uint32_t>(header_size - 4);
    return find_bytes(archive.substr(header_size, size), fmt::format("\"{}\":{{", name)) != std::string_view::npos;
}

}  // namespace

std::optional<Finding> packed_in_asar(const FileTree& files, const std::string& archive, const std::string& library) {
    if (!lists_file(files.map(archive).or_empty().bytes(), base_name(library))) return std::nullopt;
    return Finding{.code = Code::library_not_found,
                   .cause = Cause::packaging,
                   .file = library,
                   .library = library,
                   .message = fmt::format("{} is packed inside {}, where the loader cannot read it", base_name(library),
                                          base_name(archive)),
                   .related = {{archive, Role::candidate}},
                   .fixes = {{FixKind::rebuild,
                              "Package the application with this library unpacked: asarUnpack in electron-builder, or "
                              "asar.unpack in Electron Forge"}}};
}

void blame_asar(FailedSearch& search) {
    const std::string& user = search.requester().path;
    const size_t end = user.find(".asar.unpacked/");
    if (end == std::string::npos) return;
    std::optional<Finding> packed = packed_in_asar(search.files(), user.substr(0, end) + ".asar", search.request.name);
    if (!packed) return;
    search.conclude(Cause::packaging, fmt::format("which is packed inside {}, where the loader cannot read it",
                                                  base_name(packed->related[0].path)));
    search.draft.relate(packed->related[0].path, Role::candidate);
    search.draft.propose(std::move(packed->fixes[0]));
}

}  // namespace libdoctor
