#include "format/packages/packages.h"

#include <fmt/format.h>

#include "format/packages/appimages.h"
#include "format/packages/conda_packages.h"
#include "format/packages/rpm.h"
#include "libdoctor/error.h"
#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {
namespace {

constexpr long deepest_nesting = 4;

void unpack_nested(PackedTree& tree, const std::string& top) {
    std::vector<std::string> unpacked{top};
    for (long depth = 1; !unpacked.empty(); ++depth) {
        std::vector<std::string> next;
        for (const std::string& path : tree.paths()) {
            const auto is_above = [&](const std::string& directory) { return is_within(path, directory); };
            if (!matches_any(path, "*.jar *.whl *.zip *.war") || !tree.is_file(path) ||
                std::ranges::none_of(unpacked, is_above))
                continue;
            const MappedFile inner = tree.map(path).or_empty();
            if (!looks_like_archive(inner.bytes())) continue;
            if (depth == deepest_nesting)
                throw Error(fmt::format("the archive is nested deeper than the limit of {}", deepest_nesting));
            try {
                tree.unpack(entries_of(inner.bytes()), next.emplace_back(path + "!"), PackedTree::Mode::files);
                tree.unpacked_archives.insert(path);
            } catch (const Malformed&) {
                continue;  // Packages carry broken archives as test data, and no loader looks into them.
            }
        }
        unpacked = std::move(next);
    }
}

bool is_conda_zip(std::string_view bytes) {
    if (!bytes.starts_with("PK")) return false;
    struct Enough : std::exception {};
    constexpr unsigned entries_of_a_conda_file = 3;
    unsigned read = 0;
    bool is_found = false;
    try {
        archive_module().for_each_entry(bytes, [&](const ArchiveEntry& entry) {
            is_found = matches_any(normalize(entry.path), "info-*.tar.zst pkg-*.tar.zst");
            if (is_found || ++read == entries_of_a_conda_file) throw Enough();
        });
    } catch (const Enough&) {
        return is_found;
    }
    return false;
}

std::string control_file_in(std::string_view archive) {
    constexpr size_t longest = 1U << 20U;
    std::string control;
    entries_of(archive).for_each([&](const ArchiveEntry& entry) {
        if (normalize(entry.path) != "control") return;
        for (auto piece = entry.read(); !piece.empty() && control.size() < longest; piece = entry.read())
            control += piece;
    });
    return control;
}

/// A .deb or .conda file has its files in one inner archive, and its records in another. Returns the control file.
std::string unpack_wrapped(PackedTree& tree, std::string_view bytes, const std::string& top,
                           const std::string& scratch) {
    PackedTree wrapper(scratch);
    wrapper.unpack(entries_of(bytes), "/", PackedTree::Mode::files);
    bool has_files = false;
    std::string control;
    for (const std::string& part : wrapper.paths()) {
        const MappedFile inner = wrapper.map(part).or_empty();
        const auto is_record = [](const ArchiveEntry& entry) {
            return matches_any(entry.path, "info/*.json info/has_prefix");
        };
        if (matches(part, "/info-*.tar*"))
            tree.unpack(entries_of(inner.bytes()).altered(is_record), top, PackedTree::Mode::files);
        if (matches(part, "/control.tar*")) control = control_file_in(inner.bytes());
        if (has_files || !matches_any(part, "/data.tar* /pkg-*.tar*")) continue;
        tree.unpack(entries_of(inner.bytes()), top, PackedTree::Mode::files);
        has_files = true;
    }
    if (!has_files) throw Malformed("the part that holds its files is missing");
    return control;
}

}  // namespace

PackageKind kind_of_package(std::string_view bytes, std::string_view path) {
    if (bytes.starts_with("!<arch>")) return PackageKind::deb;
    if (is_rpm(bytes)) return PackageKind::rpm;
    if (is_appimage(bytes)) return PackageKind::appimage;
    if (is_conda_zip(bytes) || bytes.starts_with("BZh")) return PackageKind::conda;
    return path.ends_with(".whl") ? PackageKind::wheel : PackageKind::plain;
}

UnpackedPackage unpack_package(std::string_view bytes, const std::string& path, const std::string& top,
                               const std::string& scratch) {
    const auto tree = std::make_shared<PackedTree>(scratch);
    const PackageKind kind = kind_of_package(bytes, path);
    UnpackedPackage package{tree, {top}, kind};
    if (kind == PackageKind::deb || is_conda_zip(bytes)) {
        package.control = unpack_wrapped(*tree, bytes, top, scratch);
    } else if (kind == PackageKind::wheel) {
        package.layout = install_wheel(*tree, bytes, base_name(path), top);
    } else if (kind == PackageKind::rpm) {
        tree->unpack(entries_of_rpm(bytes, scratch), top, PackedTree::Mode::files);
        package.control = header_of_rpm(bytes);
    } else {
        tree->unpack(kind == PackageKind::appimage ? entries_of_appimage(bytes, path) : entries_of(bytes), top,
                     PackedTree::Mode::files);
    }
    if (kind == PackageKind::conda && !finish_conda_package(*tree, top)) package.kind = PackageKind::plain;
    unpack_nested(*tree, top);
    return package;
}

}  // namespace libdoctor
