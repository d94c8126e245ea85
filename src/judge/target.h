#pragma once

#include <optional>

#include "diagnose/core/context.h"
#include "judge/sysroot.h"
#include "knowledge/hosts.h"
#include "libdoctor/report.h"

namespace libdoctor {

class SharedFaults;
struct ShippedFiles;

/// What the user's word stands for, and how that would be loaded.
struct Target {
    std::string word;
    TargetKind kind = TargetKind::library;
    std::string path;  ///< Empty for a library that is still to be searched for.
    Launch launch;
    std::vector<Architecture> other_slices;  ///< Of a fat file, to be judged after launch.architecture.
    const HostKind* assumed_host = nullptr;  ///< Set where launch.program was not named, but found as its host.
    bool is_inferred = false;                ///< The launch was made from evidence of who opens it.
    bool is_host_a_target = false;           ///< The faults of launch.program are reported there, and not here.
    bool is_in_tree = false;                 ///< It was come across in a directory, and not in a package file.
    bool is_wrapper = false;                 ///< launch.program is what the script starts, and not its interpreter.
    bool is_in_app = false;                  ///< It is in an ABI folder of an Android package.
    bool has_android_policy = false;
    std::string unseen;  ///< What could not be followed. The verdict is then at best "unknown".
    std::optional<LeftToHost> left_to_host;
    const ShippedFiles* shipped = nullptr;
    const SharedFaults* shared_faults = nullptr;  ///< Set where it is one of many.
    std::vector<std::string> remarks;
    std::optional<Finding> failure;  ///< Set if it never gets as far as a loader.
};

/// What all targets have in common.
Launch base_launch(const Settings& settings, const Sysroot& sysroot);

/// Throws Error if the settings make no sense.
Target resolve_target(const std::string& word, const std::string& host, const Launch& base, const Settings& settings,
                      const Sysroot& sysroot, Loader& loader);

}  // namespace libdoctor
