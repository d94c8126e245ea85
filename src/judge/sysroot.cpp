#include "judge/sysroot.h"

#include <fmt/format.h>

#include "environment/python/discovery.h"
#include "environment/version_managers.h"
#include "format/packages/images.h"
#include "libdoctor/error.h"
#include "support/paths.h"
#include "support/text.h"
#include "system/any_case.h"
#include "system/disk_tree.h"
#include "system/layered_tree.h"
#include "system/remembering_tree.h"

namespace libdoctor {

namespace {

/// A saved image, or else an archive of a whole file tree.
Image unpack_root(const FileTree& disk, const std::string& root, const std::string& scratch) {
    const std::string processor = this_machine().processor;
    if (disk.is_directory(root)) return unpack_image(disk, root, processor, scratch);
    const MappedFile file = disk.map(root).or_empty();
    const auto contents = std::make_shared<PackedTree>(scratch);
    if (file.bytes().empty()) throw Malformed("it is empty");
    contents->unpack(entries_of(file.bytes()), "/", PackedTree::Mode::files);
    const LayeredTree view(contents, "/", "/");
    return is_image(view, "/") ? unpack_image(view, "/", processor, scratch) : Image{contents};
}

}  // namespace

Sysroot::Sysroot(const Settings& settings) : disk_(remembering(open_disk())), files_(disk_) {
    const std::string& root = settings.root;
    if (root.empty()) return;
    root_ = disk_->tidy(root);
    if (disk_->is_directory(root) && !is_image(*disk_, root)) {
        files_ = remembering(std::make_shared<LayeredTree>(disk_, disk_->resolved(root), "/"));
        return;
    }
    if (!disk_->is_directory(root) && !disk_->is_file(root))
        throw Error(fmt::format("the root {} is neither a directory nor an image", root));
    try {
        Image image = unpack_root(*disk_, root, scratch_directory(settings));
        files_ = remembering(std::make_shared<LayeredTree>(std::move(image.files), "/", "/"));
        environment_ = std::move(image.environment);
        entry_point_ = std::move(image.entry_point);
    } catch (const Malformed& error) {
        throw Error(fmt::format("cannot read the image {}: {}", root, error.what()));
    }
}

Sysroot Sysroot::with_files(std::shared_ptr<const FileTree> files, ArchivePaths archive) const {
    Sysroot other = *this;
    other.archive_ = std::move(archive);
    other.files_ = remembering(std::move(files));
    return other;
}

Sysroot Sysroot::without_environment() const {
    Sysroot other = *this;
    other.environment_.clear();
    return other;
}

Settings Sysroot::with_own_environment(Settings settings) const {
    for (const auto& [name, value] : environment_)
        if (!settings.environment.contains(name) || contains(settings.inherited, name))
            settings.environment[name] = value;
    return settings;
}

std::string scratch_directory(const Settings& settings) { return settings.scratch.empty() ? "/tmp" : settings.scratch; }

std::optional<std::string> Sysroot::inside(const std::string& path) const {
    if (!is_root() || files_->link_status(path)) return path;
    if (std::string found = is_windows_path(path) || is_on_drive(path) ? find_windows_path(*files_, path) : "";
        !found.empty() && !under_root(path))
        return found;
    return under_root(path);
}

std::string Sysroot::on_disk(const std::string& path) const {
    return is_root() && files_->link_status(path) ? disk_->resolved(root_) + path : path;
}

std::optional<std::string> Sysroot::under_root(const std::string& path) const {
    const std::string full = normalize(disk_->absolute(path));
    for (const std::string& top : {root_, disk_->resolved(root_)})
        if (is_within(full, top)) return normalize("/" + full.substr(top.size()));
    return std::nullopt;
}

std::string Sysroot::bring_in(const std::string& path, Launch& launch, FileStore& store) const {
    if (const auto inner = inside(path)) return *inner;
    if (!disk_->status(path)) return path;

    const std::string real = disk_->resolved(path);
    const auto tree = std::make_shared<LayeredTree>(launch.files);
    if (const FilePointer file = store.open(*disk_, real).or_empty(); file && file->any_binary() != nullptr) {
        const Platform& platform = usual_platform_of(file->any_binary()->architecture().format);
        for (const std::string_view entry : file->any_binary()->search_entries()) {
            const std::string directory = normalize(platform.with_origin(entry, directory_of(real)));
            if (!is_absolute(entry) && is_absolute(directory) && disk_->is_directory(directory) &&
                !files_->status(directory))
                tree->graft(directory, disk_, directory);
        }
    }
    tree->graft(real, disk_, real);
    launch.files = tree;
    return real;
}

std::string find_on_path(const FileTree& files, const Environment& environment, std::string_view name) {
    const std::vector<std::string> found = programs_on_path(files, environment, name, 1);
    return found.empty() ? "" : found[0];
}

std::string find_host(const std::string& word, const Environment& environment, const Sysroot& sysroot) {
    const FileTree& files = *sysroot.files();
    const std::string path = files.absolute(sysroot.inside(word).value_or(word));
    if (files.is_directory(path))
        if (std::string python = python_in(files, environment, path); !python.empty()) return python;
    if (!has_slash(word) && !files.is_file(path)) return find_real_program(files, environment, word);
    const std::string real = behind_shim(files, environment, path);
    return real.empty() ? find_real_program(files, environment, base_name(word)) : real;
}

}  // namespace libdoctor
