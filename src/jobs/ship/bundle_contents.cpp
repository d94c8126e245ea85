#include "jobs/ship/bundle_contents.h"

#include <fmt/format.h>

#include "format/elf/elf_file.h"
#include "knowledge/libraries.h"
#include "libdoctor/error.h"
#include "sweep/folders.h"
#include "system/disk_tree.h"

namespace libdoctor {
namespace {

/// glibc's iconv opens a module for each character set, from a folder beside libc.
void add_character_sets(BundleContents& contents, const FileTree& files) {
    const auto converts = [](const auto& each) {
        return !is_part_of_libc(each.first) &&
               std::ranges::count(each.second.binary().references(), SymbolName("iconv_open"), &Reference::name) > 0;
    };
    if (std::ranges::none_of(contents.files, converts)) return;
    for (const auto& [key, file] : contents.files) {
        if (file.binary().soname() != "libc.so.6") continue;
        const std::string folder = directory_of(key) + "/gconv";
        for (std::string& path : files_under(files, key.starts_with("/usr/") ? folder : "/usr" + folder))
            if (files.is_file(path)) contents.data.insert(std::move(path));
    }
}

class CargoGatherer {
public:
    CargoGatherer(Session& session, bool standalone) : session_(session), standalone_(standalone) {}

    void add(const TargetReport& target) {
        if (target.kind == TargetKind::script)
            throw Error(fmt::format("{} is a script. Bundle the program that it starts", target.target));
        if (target.objects.empty()) return;
        objects_.clear();
        visited_.clear();
        for (const LoadedObject& object : target.objects) objects_[object.path] = &object;
        const std::string& path = target.objects[0].path;
        if (target.call && is_left(base_name(path))) return leave(path);
        contents_.entries.push_back({take(path), path, target.call ? target.target : "",
                                     target.host.empty() ? "" : session_.sysroot.files()->resolved(target.host),
                                     !target.call && target.kind != TargetKind::library});
    }

    BundleContents finish() { return std::move(contents_); }

private:
    bool is_left(std::string_view name) const {
        return (!standalone_ && is_part_of_libc(name)) ||
               std::ranges::any_of(session_.settings.provided,
                                   [&](const std::string& pattern) { return matches(base_name(name), pattern); });
    }

    std::span<const Dependency> needs_of(const std::string& path) const {
        const auto object = objects_.find(path);
        return object == objects_.end() ? std::span<const Dependency>() : object->second->needs;
    }

    /// Another machine may have a lesser processor.
    std::string baseline_of(const std::string& path) const {
        const size_t folder = path.rfind("/glibc-hwcaps/");
        const std::string plain = join_path(path.substr(0, folder), base_name(path));
        return folder != std::string::npos && session_.sysroot.files()->is_file(plain) ? plain : path;
    }

    std::string take_one(const std::string& path) {
        const auto tree = session_.sysroot.files()->is_file(path) ? session_.sysroot.files() : open_disk();
        const std::string key = tree->resolved(path);
        OriginalFile& contents = contents_.files[key];
        contents.tree = tree;
        contents.file = session_.loader.store().open(*tree, path).or_empty();
        contents.paths.insert(path);
        if (!contents.file) throw Error(fmt::format("{} was loaded in that run, and is gone", path));
        if (elf_of(*contents.file) == nullptr)
            throw Error(fmt::format(
                "{} is not ELF. Only files for Linux, or Windows files that are named one by one, can be bundled",
                path));
        return key;
    }

    std::string take(const std::string& first) {
        for (std::vector<std::string> pending{first}; !pending.empty();) {
            const std::string path = std::move(pending.back());
            pending.pop_back();
            if (!visited_.insert(path).second) continue;
            OriginalFile& contents = contents_.files.at(take_one(baseline_of(path)));
            if (standalone_ && !contents.binary().interpreter().empty())
                take_one(std::string(contents.binary().interpreter()));
            for (const Dependency& need : needs_of(path)) {
                if (is_left(need.name)) {
                    contents_.left_names.insert(need.name);
                    leave(need.path);
                } else if (!need.path.empty()) {
                    contents.needs[need.name] = take_one(baseline_of(need.path));
                    pending.push_back(need.path);
                }
            }
        }
        return take_one(baseline_of(first));
    }

    void leave(const std::string& first) {
        for (std::vector<std::string> pending{first}; !pending.empty();) {
            const std::string path = std::move(pending.back());
            pending.pop_back();
            if (path.empty() || !contents_.left_paths.insert(path).second) continue;
            for (const Dependency& need : needs_of(path)) pending.push_back(need.path);
        }
    }

    Session& session_;
    bool standalone_;
    BundleContents contents_;
    // Of one target:
    std::map<std::string, const LoadedObject*> objects_;
    std::set<std::string> visited_;
};

}  // namespace

BundleContents gather_contents(const Originals& originals, Session& session, bool standalone) {
    CargoGatherer gatherer(session, standalone);
    for (const TargetReport& target : originals.report.targets) gatherer.add(target);
    BundleContents contents = gatherer.finish();
    for (BundleEntry& entry : contents.entries)
        if (entry.is_program && contains(originals.children, entry.path)) entry.host = contents.entries[0].key;
    if (standalone) {
        contents.data.insert(originals.scripts.begin(), originals.scripts.end());
        add_character_sets(contents, *session.sysroot.files());
    }
    return contents;
}

}  // namespace libdoctor
