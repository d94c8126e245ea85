#pragma once

#include <map>

#include "environment/packages/records.h"
#include "sweep/inventory.h"

namespace libdoctor {

/// An archive or a DESTDIR, read and not yet installed.
struct NewPackage {
    std::string word;
    std::optional<TargetReport> failure;  ///< Set if it cannot be unpacked.
    bool is_image = false;
    bool is_destdir = false;
    bool is_appimage = false;
    bool is_for_prefix = false;  ///< It goes into the root, which is a conda prefix.

    /// Only packages of one installer go together. Empty for what stands alone.
    std::string installer;
    std::string name;
    std::string version;
    std::optional<PackageRecord> record;

    std::shared_ptr<const FileTree> files;
    std::string home;                          ///< Where its own top comes to lie.
    std::vector<std::string> loadable;         ///< The files that a loader may look at.
    std::vector<std::string> other_files;      ///< Scripts, records and settings among them bear on a verdict too.
    std::map<std::string, std::string> links;  ///< With their texts.
    std::vector<std::string> library_path;     ///< What an AppImage's AppRun puts on LD_LIBRARY_PATH.
    std::optional<TargetReport> own_report;    ///< Faults of the package as a whole.
    ArchivePaths paths;
    Inventory inventory;
};

/// Reads packages so that those of one installer share a prefix.
class PackageReader {
public:
    explicit PackageReader(const Settings& settings) : settings_(settings) {}

    /// The word names an archive, a saved image or a folder. Throws Error at a limit.
    NewPackage read(const std::string& word);

private:
    void unpack(NewPackage& package);

    const Settings& settings_;
    std::map<std::string, std::string> tops_;  ///< By installer.
};

/// A conda prefix takes a few libraries from the machine. The others would hide what the prefix lacks.
std::shared_ptr<const FileTree> prefix_on_bare_system(const std::string& prefix, std::string_view processor);

}  // namespace libdoctor
