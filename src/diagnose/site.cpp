#include "diagnose/site.h"

#include <fmt/format.h>

#include "libdoctor/check.h"
#include "loader/search_list.h"
#include "support/paths.h"
#include "support/text.h"
#include "system/disk_tree.h"
#include "system/layered_tree.h"

namespace libdoctor {

Site::Site(const std::string& root) : disk_(open_disk()), files_(disk_) {
    if (root.empty()) return;
    if (!disk_->is_directory(root)) throw Error(fmt::format("the root {} is not a directory", root));
    root_ = disk_->tidy(root);
    files_ = std::make_shared<LayeredTree>(disk_, disk_->resolved(root), "/");
}

std::optional<std::string> Site::inside(const std::string& path) const {
    if (files_->link_status(path) || !is_root()) return path;
    return under_root(path);
}

std::string Site::on_disk(const std::string& path) const {
    return is_root() && files_->link_status(path) ? disk_->resolved(root_) + path : path;
}

std::optional<std::string> Site::under_root(const std::string& path) const {
    const std::string full = normalize(disk_->absolute(path));
    for (const std::string& top : {root_, disk_->resolved(root_)})
        if (is_within(full, top)) return normalize("/" + full.substr(top.size()));
    return std::nullopt;
}

std::string Site::bring_in(const std::string& path, Launch& launch, FileStore& store) const {
    if (const auto inner = inside(path)) return *inner;
    if (!disk_->status(path)) return path;

    const std::string real = disk_->resolved(path);
    const auto tree = std::make_shared<LayeredTree>(launch.files);
    if (const FilePointer file = store.open(*disk_, real).or_empty(); file && file->any_binary() != nullptr) {
        const Launch in_its_words{.architecture = file->any_binary()->architecture()};
        for (const std::string_view entry : file->any_binary()->search_entries()) {
            const std::string directory = normalize(with_origin(in_its_words, entry, directory_of(real)));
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
    const bool is_set = environment.contains("PATH");
    const std::string_view list = is_set ? value_of(environment, "PATH") : "/usr/local/bin:/usr/bin:/bin";
    for (const std::string_view directory : split(list, ":")) {
        const std::string path = join_path(directory.empty() ? "." : directory, name);
        const auto status = files.status(path);
        if (status && status->type == FileType::regular && (status->mode & 0111U) != 0) return path;
    }
    return {};
}

}  // namespace libdoctor
