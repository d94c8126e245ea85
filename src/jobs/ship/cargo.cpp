#include "jobs/ship/cargo.h"

#include <fmt/format.h>

#include "jobs/check/folders.h"
#include "knowledge/libraries.h"
#include "libdoctor/error.h"
#include "system/disk_tree.h"

namespace libdoctor {
namespace {

/// glibc's iconv opens a module for each character set, from a folder beside libc.
void add_character_sets(Cargo& cargo, const FileTree& files) {
    const auto converts = [](const auto& each) {
        return !is_part_of_libc(each.first) &&
               std::ranges::count(each.second.binary().references(), SymbolName("iconv_open"), &Reference::name) > 0;
    };
    if (std::ranges::none_of(cargo.files, converts)) return;
    for (const auto& [key, file] : cargo.files) {
        if (file.binary().soname() != "libc.so.6") continue;
        const std::string folder = directory_of(key) + "/gconv";
        for (std::string& path : files_under(files, key.starts_with("/usr/") ? folder : "/usr" + folder, 1))
            if (files.is_file(path)) cargo.data.insert(std::move(path));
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
        cargo_.entries.push_back({take(path), path, target.call ? target.target : "",
                                  target.host.empty() ? "" : session_.sysroot.files()->resolved(target.host),
                                  !target.call && target.kind != TargetKind::library});
    }

    Cargo finish() { return std::move(cargo_); }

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
        CargoFile& cargo = cargo_.files[key];
        cargo.tree = tree;
        cargo.file = session_.loader.store().open(*tree, path).or_empty();
        cargo.paths.insert(path);
        if (!cargo.file) throw Error(fmt::format("{} was loaded in that run, and is gone", path));
        if (!cargo.file->elf) throw Error(fmt::format("{} is not ELF, and only files for Linux can be bundled", path));
        return key;
    }

    std::string take(const std::string& first) {
        for (std::vector<std::string> pending{first}; !pending.empty();) {
            const std::string path = std::move(pending.back());
            pending.pop_back();
            if (!visited_.insert(path).second) continue;
            CargoFile& cargo = cargo_.files.at(take_one(baseline_of(path)));
            if (standalone_ && !cargo.binary().interpreter().empty())
                take_one(std::string(cargo.binary().interpreter()));
            for (const Dependency& need : needs_of(path)) {
                if (is_left(need.name)) {
                    cargo_.left_names.insert(need.name);
                    leave(need.path);
                } else if (!need.path.empty()) {
                    cargo.needs[need.name] = take_one(baseline_of(need.path));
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
            if (path.empty() || !cargo_.left_paths.insert(path).second) continue;
            for (const Dependency& need : needs_of(path)) pending.push_back(need.path);
        }
    }

    Session& session_;
    bool standalone_;
    Cargo cargo_;
    // Of one target:
    std::map<std::string, const LoadedObject*> objects_;
    std::set<std::string> visited_;
};

}  // namespace

Cargo gather_cargo(const Originals& originals, Session& session, bool standalone) {
    CargoGatherer gatherer(session, standalone);
    for (const TargetReport& target : originals.report.targets) gatherer.add(target);
    Cargo cargo = gatherer.finish();
    for (CargoEntry& entry : cargo.entries)
        if (entry.is_program && contains(originals.children, entry.path)) entry.host = cargo.entries[0].key;
    if (standalone) {
        cargo.data.insert(originals.scripts.begin(), originals.scripts.end());
        add_character_sets(cargo, *session.sysroot.files());
    }
    return cargo;
}

}  // namespace libdoctor
