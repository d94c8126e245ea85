#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

namespace libdoctor {

using Environment = std::map<std::string, std::string, std::less<>>;

/// One call of dlopen.
struct Open {
    std::string library;
    bool global = false;  ///< RTLD_GLOBAL rather than RTLD_LOCAL.
    std::string caller;   ///< The path of the loaded library that makes the call. Empty means the program.
    bool deep = false;    ///< RTLD_DEEPBIND.

    bool operator==(const Open&) const = default;
};

/// The program that opens some plugins.
struct PluginHost {
    std::vector<std::string> files;  ///< Patterns for the ends of their paths.
    std::string host;
};

/// The circumstances under which a target is judged. The calling process's own environment plays no part.
struct Settings {
    Environment environment;
    std::string root;                       ///< Judge inside this file tree or image. Empty means this machine.
    std::string host;                       ///< The program that will open the target.
    std::vector<Open> after;                ///< What the host has opened already, in order.
    std::vector<std::string> search;        ///< More places to look for a fix. They never change what loads.
    bool bindings = false;                  ///< Fill TargetReport::bindings.
    unsigned jobs = 0;                      ///< How many threads judge a directory. 0 means one for each processor.
    std::string arch;                       ///< Mach-O: the one slice to judge. Empty means each.
    std::string sdk;                        ///< Mach-O: a directory with .tbd stubs for the system's libraries.
    std::string policy;                     ///< Such as "manylinux_2_28". A wheel has its own by default.
    std::vector<std::string> max_versions;  ///< Such as "GLIBC_2.17" or "macOS_11.0".
    std::vector<std::string> provided;      ///< Patterns for libraries that something else supplies at run time.
    std::string scratch;                    ///< Where archives are unpacked. Empty means /tmp.
    std::string rank;                       ///< In a parallel job. It is only copied into the report.
    std::vector<std::string> excluded;      ///< Patterns for files and folders to pass over.
    std::vector<PluginHost> plugin_hosts;   ///< The first that fits a library counts, unless `host` is set.
    std::vector<std::string> imports;       ///< Python modules to judge, in `host` or else in the active Python.
    std::vector<std::string> gpus;          ///< Such as "sm_90", "9.0" or "H100", in place of this machine's.
    std::string driver;                     ///< NVIDIA's, such as "535.104.05", in place of this machine's.
    std::vector<std::string> inherited;     ///< The names in `environment` that give way to an image's own variables.
    std::vector<std::string> destdirs;      ///< Folders to judge as if their contents were installed at "/".
    bool assumes_systems = false;           ///< Read a file for another processor or libc as if its loader were here.
};

}  // namespace libdoctor
