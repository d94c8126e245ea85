#pragma once

#include <memory>
#include <string>
#include <tuple>
#include <vector>

#include "libdoctor/settings.h"
#include "loader/platform.h"
#include "support/copy_on_write.h"
#include "system/file_tree.h"
#include "system/machine.h"

namespace libdoctor {

/// How a Windows host opens its libraries.
struct DllSearch {
    enum class Order : uint8_t {
        standard,  ///< Plain LoadLibrary: the program's folder, the system's, the working directory and PATH.
        altered,   ///< The opened file's folder in place of the program's.
        safe,      ///< The opened file's folder, the program's, the added ones and System32. No PATH.
        unknown,   ///< Any of those folders.
    };
    Order order = Order::unknown;
    std::vector<std::string> added;      ///< With AddDllDirectory.
    std::vector<std::string> preloaded;  ///< What the host always loads first.

    bool operator==(const DllSearch&) const = default;
};

/// What an Android package's manifest says. A level of 0 is unknown.
struct AndroidApp {
    unsigned min_level = 0;
    unsigned target_level = 0;
    bool is_whole = false;  ///< Otherwise other libraries join these in the app.

    bool operator==(const AndroidApp&) const = default;
};

/// Everything that decides what a loader does. To ask "what if", change a copy and load again.
struct Launch {
    std::shared_ptr<const FileTree> files;
    bool in_root = false;  ///< The files are another system's, which may have another processor.
    CopyOnWrite<Environment> environment;

    /// Empty stands for the smallest possible program: one that has libc and calls dlopen.
    std::string program;
    std::string stand_in_interpreter;  ///< That program's loader.
    Architecture architecture;         ///< Its architecture. On macOS also a real program's, as that may have several.

    /// It is for a system that is not here. That one's loader is assumed, and none of its libraries is seen.
    bool assumes_system = false;

    std::vector<Open> opens;
    std::string sdk;  ///< A directory on this machine with stubs for macOS's own libraries.

    std::vector<std::string> provided;  ///< The loader makes nothing of these patterns; they excuse what it misses.
    /// Nor of this: for a variable that is set on the way to the program, where that is, such as a line of a script.
    std::map<std::string, std::string, std::less<>> set_by;

    DllSearch dll_search;
    AndroidApp app;
    PlatformId platform_id = PlatformId::linux;

    const Platform& platform() const { return platform_of(platform_id); }

    /// Whether the platform's own libraries and packages are among the files.
    bool has_system_files() const {
        return in_root ? platform().has_libraries_in_files : platform().name == host_system();
    }
};

/// All of a launch that decides what is loaded, for a cache.
struct LaunchKey {
    Launch launch;

    bool operator==(const LaunchKey& other) const {
        const auto fields_of = [](const Launch& each) {
            return std::tie(each.files, each.in_root, *each.environment, each.program, each.stand_in_interpreter,
                            each.architecture, each.assumes_system, each.opens, each.sdk, each.provided, each.set_by,
                            each.dll_search, each.app, each.platform_id);
        };
        return fields_of(launch) == fields_of(other.launch);
    }
    struct Hash {
        size_t operator()(const LaunchKey& key) const {
            const Launch& own = key.launch;
            return std::hash<std::string>()(own.opens.empty() ? own.program : own.opens.back().library);
        }
    };
};

}  // namespace libdoctor
