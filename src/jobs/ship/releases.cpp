#include "jobs/ship/releases.h"

#include <ranges>

#include <fmt/format.h>

#include "environment/packages/installed_packages.h"
#include "jobs/install/archives.h"
#include "jobs/ship/exports.h"
#include "jobs/ship/requirements.h"
#include "knowledge/libraries.h"
#include "libdoctor/error.h"
#include "support/demangle.h"
#include "sweep/inventory.h"
#include "system/disk_tree.h"

namespace libdoctor {
namespace {

using Changes = std::vector<ReleaseChange>;

ReleaseSurvey survey_release(const std::string& word, const Settings& settings) {
    ReleaseSurvey release = survey({has_slash(word) ? word : "./" + word}, settings);
    for (const TargetReport& target : release.report.targets)
        if (release.files.empty() && is_unread(target)) throw Error(target.findings.at(0).message);
    if (release.files.empty()) throw Error(word + " contains nothing to compare");
    return release;
}

/// A library goes by its soname.
std::string identity_in_release(const SurveyedFile& file) {
    return fmt::format("{} for {}", file.binary->true_name(file.path), file.binary->architecture().name());
}

void compare_pair(const SurveyedFile& older, const SurveyedFile& newer, bool are_single_files, Changes& changes) {
    const std::string name(older.binary->true_name(older.path));
    if (older.binary->soname() != newer.binary->soname() && !older.binary->soname().empty())
        changes.push_back({"changed-soname", true, name,
                           fmt::format("{} is now {}, so what was linked to it must be relinked",
                                       older.binary->soname(), newer.binary->true_name(newer.path))});
    else
        append(changes, compare_exports(older, newer));
    if (older.has_its_soname && !newer.has_its_soname && older.binary->soname() == newer.binary->soname() &&
        !are_single_files)
        changes.push_back(
            {"dropped-file", true, name,
             fmt::format("{} is gone. The loader does not find {} without that link", name, base_name(newer.path))});
    if (older.loads && !newer.loads)
        changes.push_back(
            {"stops-loading", true, name, fmt::format("{} no longer loads here. `libdoctor check` says why", name)});

    std::vector<std::string> gpus;
    for (const GpuCode& code : older.binary->gpu_code())
        if (std::ranges::none_of(newer.binary->gpu_code(), [&](const GpuCode& each) {
                return each.runs_on(code.architecture) && (each.is_ptx || !code.is_ptx);
            }))
            add_once(gpus, code.name());
    if (!gpus.empty())
        changes.push_back(
            {"dropped-gpus", true, name, fmt::format("{} no longer has code for {}", name, listed(gpus, gpus.size()))});
}

using FileList = std::vector<const SurveyedFile*>;

/// Files of one name in several folders. Each new one stands for one old one, and the likest paths are paired first.
std::vector<std::pair<const SurveyedFile*, const SurveyedFile*>> pair_by_path(const FileList& older, FileList newer) {
    std::vector<std::pair<const SurveyedFile*, const SurveyedFile*>> pairs;
    size_t deepest = 0;
    for (const SurveyedFile* file : older) {
        pairs.emplace_back(file, nullptr);
        deepest = std::max(deepest, split(file->path, "/").size());
    }
    for (size_t depth = deepest + 1; depth-- > 0;) {
        const auto last_folders_of = [&](const SurveyedFile* file) {
            std::vector<std::string_view> parts = split(file->path, "/");
            parts.pop_back();
            parts.erase(parts.begin(), parts.end() - static_cast<ptrdiff_t>(std::min(depth, parts.size())));
            return parts;
        };
        std::multimap<std::vector<std::string_view>, const SurveyedFile*> unpaired;
        for (const SurveyedFile* file : std::exchange(newer, {})) unpaired.emplace(last_folders_of(file), file);
        for (auto& [file, successor] : pairs)
            if (const auto match = unpaired.find(last_folders_of(file));
                successor == nullptr && match != unpaired.end())
                successor = unpaired.extract(match).mapped();
        for (const auto& [folders, file] : unpaired) newer.push_back(file);
    }
    return pairs;
}

void compare_files(const ReleaseSurvey& older, const ReleaseSurvey& newer, bool are_single_files, Changes& changes) {
    std::map<std::string, std::vector<const SurveyedFile*>> by_identity;
    const auto identity = [&](const SurveyedFile& file) {
        return are_single_files ? file.binary->architecture().name() : identity_in_release(file);
    };
    for (const SurveyedFile& file : newer.files)
        if (file.is_target) by_identity[identity(file)].push_back(&file);
    std::map<std::string, std::vector<const SurveyedFile*>> old_ones;
    for (const SurveyedFile& file : older.files)
        if (file.is_target) old_ones[identity(file)].push_back(&file);
    for (const auto& [key, namesakes] : old_ones) {
        for (const auto& [file, successor] : pair_by_path(namesakes, by_identity[key])) {
            const std::string name(file->binary->true_name(file->path));
            if (successor != nullptr)
                compare_pair(*file, *successor, are_single_files, changes);
            else if (!is_bundled_name(name))
                changes.push_back({"dropped-file", true, name,
                                   (namesakes.size() > 1 ? file->path : identity_in_release(*file)) + " is gone"});
        }
    }
}

void compare_requirements(const Requirements& older, const Requirements& newer, Changes& changes) {
    const auto is_new = [&](const std::string& library) {
        return !is_part_of_libc(library) && std::ranges::count(older.libraries, library, &OutsideLibrary::name) == 0;
    };
    for (const OutsideLibrary& library : newer.libraries)
        if (is_new(library.name))
            changes.push_back({"new-need", true, library.name,
                               fmt::format("{} now needs {}{}", base_name(library.needed_by.at(0)), library.name,
                                           library.package.empty() ? "" : ", of " + library.package)});
    for (const Floor& floor : newer.floors) {
        if (floor.what == "gpu" || floor.file.empty() || (!floor.library.empty() && is_new(floor.library))) continue;
        const Floor* before = older.floor_of(floor.what);
        // No 64-bit system has a glibc without these.
        const bool is_oldest = floor.what == "GLIBC" && !version_less("2.2.5", floor.value);
        if (is_oldest || (before != nullptr && !version_less(before->value, floor.value))) continue;
        ReleaseChange& change =
            changes.emplace_back("raised-floor", true, floor.what,
                                 fmt::format("{} now needs {} {}{}", base_name(floor.file), floor.what, floor.value,
                                             before == nullptr ? "" : ", up from " + before->value));
        for (const std::string& symbol : floor.symbols)
            change.symbols.push_back({.name = symbol, .demangled = demangle(symbol)});
    }
}

/// The versions, by name and manager. Empty unless the folder is a conda or virtual environment.
std::map<std::string, std::string> packages_of_environment(const std::string& word) {
    const auto disk = open_disk();
    const InstalledPackages installed(*disk);
    std::map<std::string, std::string> versions;
    for (const InstalledPackage* package : installed.of_environment(disk->resolved(word)))
        if (package->contents().installer != Installer::other_manager)
            versions[fmt::format("{} ({})", package->id().name, package->id().manager)] =
                package->id().version + (package->build().empty() ? "" : " " + package->build());
    return versions;
}

void compare_packages(const std::string& old_word, const std::string& new_word, Changes& changes) {
    std::map<std::string, std::string> newer = packages_of_environment(new_word);
    for (const auto& [name, version] : packages_of_environment(old_word)) {
        const auto now = newer.extract(name);
        if (!now)
            changes.push_back({"dropped-package", true, name, fmt::format("{} {} is gone", name, version)});
        else if (now.mapped() != version)
            changes.push_back(
                {"changed-package", false, name, fmt::format("{} goes from {} to {}", name, version, now.mapped())});
    }
    for (const auto& [name, version] : newer)
        changes.push_back({"added-package", false, name, fmt::format("{} {} is new", name, version)});
}

}  // namespace

bool names_a_release(const std::string& word) {
    const auto disk = open_disk();
    if (!disk->is_file(word)) return disk->is_directory(word);
    FileStore store;
    const Classification sighting = look_at(*disk, store, word);
    return sighting.error == Errno::none && (sighting.is_to_be_judged || sighting.passed_over);
}

std::vector<ReleaseChange> compare_releases(const std::string& old_word, const std::string& new_word,
                                            const Settings& settings) {
    const ReleaseSurvey older = survey_release(old_word, settings);
    const ReleaseSurvey newer = survey_release(new_word, settings);
    const auto is_single_file = [](const std::string& word) {
        return open_disk()->is_file(word) && !names_an_archive(word);
    };
    Changes changes;
    compare_packages(old_word, new_word, changes);
    compare_files(older, newer, is_single_file(old_word) && is_single_file(new_word), changes);
    compare_requirements(requirements_of(older), requirements_of(newer), changes);
    std::ranges::stable_partition(changes, &ReleaseChange::can_break);
    return changes;
}

}  // namespace libdoctor
