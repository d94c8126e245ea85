#pragma once

#include <set>
#include <string>

#include "diagnose/core/archive_paths.h"
#include "environment/packages/commands.h"
#include "environment/packages/installed_packages.h"
#include "loader/loader.h"

namespace libdoctor {

class GpuMachine;
class NearbyFiles;
struct HazardMemo;
struct HostKind;
struct ShippedFiles;

/// What a plugin's host is taken to supply, where the process that opens it cannot be seen.
struct LeftToHost {
    std::set<std::string_view> symbols;
    bool has_the_rest = false;  ///< Also any other symbol, unless no host could supply it.
    std::string supplier;       ///< The file that has most of them. May be empty.

    bool excuses_something() const { return has_the_rest || !symbols.empty(); }
};

/// All that a rule may look at.
struct Context {
    Loader& loader;
    const NearbyFiles& nearby;
    const InstalledPackages& packages;
    const ArchivePaths& archive;
    const HazardMemo& hazards;
    const Launch& launch;
    const Process& process;
    const HostKind* plugin_of = nullptr;  ///< Set where the target is known to be a plugin.
    bool is_trial = false;                ///< The launch is libdoctor's own idea, so a preload in it shows no intent.
    bool is_inferred = false;  ///< What comes before the target was taken from evidence that it is built to rely on it.
    const GpuMachine* gpu = nullptr;
    const ShippedFiles* shipped = nullptr;

    const std::set<FileId>* diagnosed_elsewhere = nullptr;  ///< What is missing for these files is not examined here.
    const LeftToHost* left_to_host = nullptr;

    /// The same surroundings, for another launch and what came of it.
    Context under(const Launch& other, const Process& result) const {
        return {loader,
                nearby,
                packages,
                archive,
                hazards,
                other,
                result,
                plugin_of,
                is_trial,
                is_inferred,
                gpu,
                shipped,
                diagnosed_elsewhere,
                left_to_host};
    }

    const FileTree& files() const { return *launch.files; }
    const Platform& platform() const { return launch.platform(); }
    /// Throws std::logic_error where no loader was started.
    const Runtime& runtime() const;
    std::string_view variable(std::string_view name) const { return value_of(*launch.environment, name); }

    std::vector<std::string_view> library_path() const {
        return platform().entries_of(variable(platform().library_path_variable));
    }

    /// The object that was asked about, unless it could not be loaded.
    MaybeObject target() const { return target_of(launch, process); }

    /// Whether it is a plugin, and is judged without its host.
    bool lacks_host() const { return plugin_of != nullptr && launch.program.empty(); }
    bool is_preloaded(ObjectId id) const;
    /// Whether the user has put an object before all others, and so wants it to win.
    bool is_preloaded_on_purpose(ObjectId id) const { return is_preloaded(id) && !is_trial; }

    /// Whether the user has said that something else supplies this library at run time.
    bool is_provided_by_user(std::string_view library) const;
    /// The same, or the system that would supply it cannot be seen.
    bool is_provided(std::string_view library) const { return launch.assumes_system || is_provided_by_user(library); }

    /// An object's path without "..", for a command or a setting.
    std::string path_of(ObjectId id) const { return files().tidy(process[id].path); }

    // For sentences and flags:
    std::string name(ObjectId id) const;
    std::string shown(std::string_view path) const { return archive.shown(path); }
    std::string shown(ObjectId id) const { return shown(path_of(id)); }

    /// The file at `path`, if this process could load it as a library. Else null.
    BinaryPointer usable_library(const std::string& path) const;

    /// "sudo " unless the user needs none.
    std::string_view as_root() const { return loader.machine().user == 0 || launch.in_root ? "" : "sudo "; }
    CommandSite command_site() const { return {files(), *launch.environment, !as_root().empty()}; }
};

}  // namespace libdoctor
