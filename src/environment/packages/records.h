#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "libdoctor/report.h"
#include "system/file_tree.h"

// What each package manager has written down, in one shape. A damaged record yields less, and is no error.
namespace libdoctor {

struct Requirement {
    std::vector<std::string> names;  ///< Any one will do.
    bool is_optional = false;
    bool with_extras = false;  ///< It also asks for some of what that package calls optional.
    std::string versions;      ///< As the record spells them, such as ">=1.2,<2". Of the first name.
};

enum class Installer : uint8_t {
    this_manager,
    other_manager,  ///< conda, dpkg and rpm install pip's records along with a Python package.
    none,           ///< It was merely unpacked or built here.
};

/// What a file was when it was installed. Each part may be missing.
struct RecordedFile {
    std::optional<uint64_t> size;
    const char* algorithm = "";  ///< As OpenSSL names it.
    std::string digest;          ///< In hexadecimal.
};

struct PackageContents {
    std::vector<std::string> files;  ///< Absolute. Only those that may hold code.
    std::vector<Requirement> requirements;
    Installer installer = Installer::this_manager;

    std::map<std::string, RecordedFile> recorded;  ///< For a manager whose one record has it all at hand.
    std::string built_for;                         ///< The platform in a wheel's tag.
    bool was_compiled_here = false;  ///< pip built it from a source release, and keeps the result in its cache.

    void add_file(std::string_view directory, std::string_view path);
    /// For managers that list no files. A package is then its folder, without the packages in that.
    void add_folder(const FileTree& tree, const std::string& top);
};

/// The hexadecimal form of bytes in either alphabet of base 64.
std::string base64_as_hexadecimal(std::string_view text);

class InstalledPackage;
class PackageCommands;
struct CommandSite;

/// What differs between package managers, once their records are read. Each has a file of its own.
struct PackageManager {
    std::unique_ptr<PackageCommands> (*commands)(const InstalledPackage&, const CommandSite&);
    bool (*allows)(const Requirement&, const InstalledPackage&) = nullptr;  ///< Null allows any version.
    /// Null where the manager records neither sizes nor checksums.
    RecordedFile (*recorded_file)(const InstalledPackage&, const std::string& path) = nullptr;
    /// Whether it was told not to install a file that its record lists.
    bool (*leaves_out)(const FileTree&, const std::string& path) = nullptr;
};

struct PackageRecord {
    const PackageManager* manager = nullptr;
    Package id;
    std::vector<std::string> names;  ///< By which others require it.
    std::function<PackageContents()> read_contents;
    std::string place;  ///< The prefix, site-packages, node_modules or library that it was installed into.
    std::string build;  ///< conda's build string, or ":i386" for a Debian package of a foreign architecture.
    std::string path;   ///< Of the file or folder that holds its own record, if it has one.
};

using Records = std::vector<PackageRecord>;

// The tree must outlive the records.
Records read_dpkg_records(const FileTree& files);
Records read_apk_records(const FileTree& files);
Records read_rpm_records(const FileTree& files);
Records read_conda_records(const FileTree& files, const std::string& prefix);
Records read_pip_records(const FileTree& files, const std::string& site);
Records read_npm_records(const FileTree& files, const std::string& modules);
Records read_gem_records(const FileTree& files, const std::string& home);
// These have one record, if the folder is a package.
Records read_r_record(const FileTree& files, const std::string& folder);
Records read_homebrew_record(const FileTree& files, const std::string& folder);

// These have one record, unless the control data of the package file makes no sense. They list no files.
Records read_deb_control(const std::string& text);
Records read_rpm_header(std::string_view blob);

/// Letter case, and the choice among - _ and ., make no difference to a distribution's name.
std::string canonical_pip_name(std::string_view name);

/// Empty unless it is a regular file.
MappedFile map_record(const FileTree& files, const std::string& path);

/// For a manager that keeps each package in a folder of its own.
Records folder_record(const FileTree& files, const std::string& folder, const PackageManager& manager, Package id,
                      std::string place);

}  // namespace libdoctor
