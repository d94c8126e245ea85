#pragma once

#include <memory>
#include <optional>
#include <string>

#include "diagnose/core/archive_paths.h"
#include "loader/loader.h"

namespace libdoctor {

/// The system in which targets are judged: this machine, or a root. It turns the user's paths into that system's.
class Sysroot {
public:
    /// Throws Error if the root is neither a directory nor an image.
    explicit Sysroot(const Settings& settings);

    /// The same system with other files, such as after a package is installed.
    Sysroot with_files(std::shared_ptr<const FileTree> files, ArchivePaths archive = {}) const;

    /// The same system without the variables that an image sets.
    Sysroot without_environment() const;

    /// Adds the variables that an image sets.
    Settings with_own_environment(Settings settings) const;

    const std::shared_ptr<const FileTree>& files() const { return files_; }
    const ArchivePaths& archive() const { return archive_; }
    /// What a container of an image starts. May be empty.
    const std::string& entry_point() const { return entry_point_; }
    bool is_root() const { return !root_.empty(); }

    /// The path as the system sees it, if it names something there.
    std::optional<std::string> inside(const std::string& path) const;

    /// What a path of this machine is called in the root, if it lies below it.
    std::optional<std::string> under_root(const std::string& path) const;

    /// The reverse, for a path without symlinks.
    std::string on_disk(const std::string& path) const;

    /// As inside, but a file from outside the root is copied into the launch's view of it, along with the
    /// directories that it reaches through $ORIGIN. A path that names nothing is returned as it is.
    std::string bring_in(const std::string& path, Launch& launch, FileStore& store) const;

    bool exists_outside(const std::string& path) const { return is_root() && disk_->is_file(path); }

private:
    std::shared_ptr<const FileTree> disk_;
    std::shared_ptr<const FileTree> files_;
    ArchivePaths archive_;
    Environment environment_;
    std::string entry_point_;
    std::string root_;  ///< As given, made absolute.
};

std::string scratch_directory(const Settings& settings);

/// What a shell would start for this name. Empty if there is nothing.
std::string find_on_path(const FileTree& files, const Environment& environment, std::string_view name);

/// The program that --host means: a path, a command, what is behind a shim, or the Python of a folder. Empty if there
/// is none.
std::string find_host(const std::string& word, const Environment& environment, const Sysroot& sysroot);

}  // namespace libdoctor
