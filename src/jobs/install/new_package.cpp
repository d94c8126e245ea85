#include "jobs/install/new_package.h"

#include <set>

#include <fmt/format.h>

#include "environment/prefixes.h"
#include "format/packages/images.h"
#include "format/packages/packages.h"
#include "format/text/shell_script.h"
#include "jobs/install/android_package.h"
#include "judge/exclusions.h"
#include "knowledge/libraries.h"
#include "loader/abi.h"
#include "support/paths.h"
#include "support/text.h"
#include "sweep/folders.h"
#include "system/disk_tree.h"
#include "system/layered_tree.h"

namespace libdoctor {
namespace {

TargetReport damaged_archive(const std::string& word, const std::string& path, Cause cause, std::string_view fault) {
    return {.target = word,
            .path = path,
            .kind = TargetKind::archive,
            .verdict = Verdict::fails,
            .findings = {{.code = Code::bad_file,
                          .cause = cause,
                          .file = path,
                          .message = fmt::format("{} cannot be unpacked: {}", base_name(path), fault),
                          .fixes = {{FixKind::install, "Make or download it again"}}}}};
}

TargetReport unreadable_archive(const std::string& word, const std::string& path, std::string_view reason) {
    TargetReport report = damaged_archive(word, path, Cause::unreadable, reason);
    Finding& finding = report.findings[0];
    finding.message = fmt::format("{} is in a format that libdoctor does not understand: {}", base_name(path), reason);
    finding.fixes = {{FixKind::command, "Unpack it with its own tool, and check the folder"}};
    return report;
}

std::string installed_owner_of(PackageKind kind) {
    if (kind == PackageKind::deb) return "dpkg";
    if (kind == PackageKind::rpm) return "rpm";
    if (kind == PackageKind::conda) return "conda";
    return kind == PackageKind::wheel ? "pip" : "";
}

/// From the control data, or from NAME-VERSION-BUILD.conda and NAME-VERSION-TAGS.whl.
void identify_package(NewPackage& package, const UnpackedPackage& unpacked) {
    package.installer = installed_owner_of(unpacked.kind);
    Records records;
    if (unpacked.kind == PackageKind::deb) records = read_deb_control(unpacked.control);
    if (unpacked.kind == PackageKind::rpm) records = read_rpm_header(unpacked.control);
    if (!records.empty()) {
        const Package& id = package.record.emplace(std::move(records[0])).id;
        std::tie(package.name, package.version) = std::pair(id.name, id.version);
        return;
    }
    const std::string_view file = base_name(package.word);
    const size_t end =
        unpacked.kind == PackageKind::conda ? file.substr(0, file.rfind('-')).rfind('-') : file.find('-');
    package.name = file.substr(0, end);
    if (end != std::string_view::npos) package.version = split(file.substr(end + 1), "-")[0];
}

void sort_files(NewPackage& package, const std::vector<std::string>& paths, const std::set<std::string>& unpacked,
                const std::vector<std::string>& excluded) {
    const FileTree& files = *package.files;
    Inventory& inventory = package.inventory;
    DistinctFiles seen(files);
    FileStore store;
    for (const std::string& path : paths) {
        if (const auto link = files.read_link(path)) {
            package.links[path] = *link;
            continue;
        }
        const Classification sighting = look_at(files, store, path);
        (sighting.is_to_be_judged || is_library_name(path) ? package.loadable : package.other_files).push_back(path);
        if ((sighting.is_to_be_judged || sighting.passed_over) &&
            fits_any_pattern(excluded, join_path("/", package.paths.shown(path)), "/")) {
            inventory.not_checked.push_back({path, NotCheckedKind::excluded});
            continue;
        }
        if ((!sighting.is_to_be_judged && !sighting.passed_over) || !seen.add(path)) continue;
        if (sighting.is_to_be_judged) {
            inventory.items.push_back({path, true, sighting.error});
            if (const FilePointer file = store.peek(files, path).or_empty())
                append(package.paths.architectures, file->architectures());
        }
        if (sighting.passed_over && !unpacked.contains(path))
            inventory.not_checked.push_back({path, *sighting.passed_over});
    }
    adopt_windows_files(inventory, files, store);
}

/// The folders of libraries that AppRun gives its program. Of a script that cannot be followed, and of a program, those
/// count that it names along with the variable.
std::vector<std::string> library_path_of_appimage(const NewPackage& package, const std::string& launcher) {
    const LayeredTree files(package.files, "/", "/");
    const std::string text = files.read_text(launcher);
    std::vector<std::string> directories;
    if (text.starts_with("#!")) {
        const ScriptRun run = follow_shell_script(files, launcher, {{"APPDIR", package.home}}, {"LD_LIBRARY_PATH"});
        for (const ScriptStart& start : run.starts)
            for (const auto& [variable, assignment] : start.changed)
                for (const std::string_view entry : split_words(assignment.value, ":"))
                    add_once(directories, normalize(join_path(start.directory, entry)));
        if (run.gap.empty()) return directories;
    }
    for (const std::string& path : package.loadable)
        if (is_library_name(path) && has_part(text, "LD_LIBRARY_PATH") &&
            has_part(text, directory_of(path).substr(package.home.size())))
            add_once(directories, directory_of(path));
    return directories;
}

/// The runtime starts AppRun, so that must be there and must get as far as its program.
void add_launcher_of_appimage(NewPackage& package) {
    const std::string launcher = package.home + "/AppRun";
    package.is_appimage = true;
    package.library_path = library_path_of_appimage(package, launcher);
    if (std::ranges::count(package.inventory.items, launcher, &Item::word) == 0 &&
        !LayeredTree(package.files, "/", "/").read_start(launcher, 4).or_empty().starts_with("\177ELF"))
        package.inventory.items.insert(package.inventory.items.begin(), {launcher});
}

}  // namespace

void PackageReader::unpack(NewPackage& package) {
    const auto disk = open_disk();
    const MappedFile file = *disk->map(package.word);
    const PackageKind kind = kind_of_package(file.bytes(), package.word);

    // A relocatable package gets a directory of its own, so that it finds nothing by luck.
    std::string top = fmt::format("/{}!", base_name(package.word));
    if (const std::string installer = installed_owner_of(kind); !installer.empty())
        top = tops_.try_emplace(installer, top).first->second;
    if (kind == PackageKind::deb || kind == PackageKind::rpm) top = "/";
    package.is_for_prefix =
        kind == PackageKind::conda && !settings_.root.empty() && is_conda_prefix(*disk, settings_.root);
    if (package.is_for_prefix) top = disk->resolved(settings_.root);

    UnpackedPackage unpacked = unpack_package(file.bytes(), package.word, top, scratch_directory(settings_));
    package.is_image = kind == PackageKind::plain && is_image(*unpacked.files, top);
    if (package.is_image) return;
    identify_package(package, unpacked);
    package.files = unpacked.files;
    package.home = unpacked.layout.home;
    package.paths = ArchivePaths(top, package.home, std::move(unpacked.layout.moved));
    sort_files(package, unpacked.files->paths(), unpacked.files->unpacked_archives, settings_.excluded);
    if (kind == PackageKind::appimage) add_launcher_of_appimage(package);
    if (kind == PackageKind::plain) package.own_report = check_android_package(package, file.bytes());
}

NewPackage PackageReader::read(const std::string& word) {
    const auto disk = open_disk();
    NewPackage package{word};
    if (disk->is_directory(word)) {
        package.is_image = is_image(*disk, word);
        if (package.is_image) return package;
        package.is_destdir = true;
        package.installer = "make";
        package.name = word;
        package.files = std::make_shared<LayeredTree>(disk, disk->resolved(word), "/");
        package.home = "/";
        package.paths = ArchivePaths("/", "/", {});
        sort_files(package, files_under(*package.files, "/", Links::all), {}, settings_.excluded);
        return package;
    }
    try {
        unpack(package);
    } catch (const UnknownFormat& error) {
        return {word, unreadable_archive(word, disk->absolute(word), error.what())};
    } catch (const Truncated& error) {
        return {word, damaged_archive(word, disk->absolute(word), Cause::truncated, error.what())};
    } catch (const Malformed& error) {
        return {word, damaged_archive(word, disk->absolute(word), Cause::corrupt, error.what())};
    }
    return package;
}

std::shared_ptr<const FileTree> prefix_on_bare_system(const std::string& prefix, std::string_view processor) {
    const auto disk = open_disk();
    auto system = std::make_shared<LayeredTree>(disk, "/dev/null", "/");
    const auto borrow = [&](const std::string& path) { system->graft(path, disk, disk->resolved(path)); };
    for (const InstalledLoader& loader : installed_loaders(*disk, processor)) {
        borrow(loader.path);
        const std::string directory = directory_of(disk->resolved(loader.path));
        for (const DirectoryEntry& entry : disk->list(directory).or_empty())
            if (is_left_to_system_by_conda(entry.name)) borrow(join_path(directory, entry.name));
    }
    borrow(prefix);
    return system;
}

}  // namespace libdoctor
