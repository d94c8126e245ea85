#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <set>

#include "environment/packages/database.h"
#include "environment/prefixes.h"
#include "support/memo.h"

namespace libdoctor {

/// The records of dpkg, apk, RPM, conda, pip, npm, R, gem and Homebrew in one file tree. Each is read once, and only
/// when it is asked for. Safe from several threads.
class InstalledPackages {
public:
    using Databases = std::deque<PackageDatabase>;

    explicit InstalledPackages(const FileTree& files) : files_(files) {}

    const FileTree& files() const { return files_; }

    /// The package that owns the file to which an absolute path leads. Null if there is none.
    const InstalledPackage* owner_of(const std::string& path) const;
    std::optional<Package> name_of_owner(const std::string& path) const;
    /// The same, but null also for a file that its user built.
    const InstalledPackage* installed_owner_of(const std::string& path) const;
    /// All that list it, where one may have written over another's.
    std::vector<const InstalledPackage*> owners_of(const std::string& path) const;

    /// A file of this name that is not there, though a record which bears on `user` lists it. The nearest comes first.
    std::optional<ListedFile> lost_file(const std::string& user, std::string_view name,
                                        std::optional<bool> is_64_bit = {}) const;

    /// Null unless the folder is a package in a node_modules.
    const InstalledPackage* npm_package_at(const std::string& folder) const;

    /// Those that lie in the directory, and speak of what is below it.
    const Databases& databases_in(const std::string& directory) const;

    /// All that a conda or virtual environment has. Nothing for another directory. The path must hold no symlink.
    std::vector<const InstalledPackage*> of_environment(const std::string& prefix) const;

    /// What shows that an environment was moved, if anything does.
    const std::optional<Move>& move_of_environment(const std::string& prefix) const {
        return moves_.get(prefix, [&] { return move_of(files_, prefix); });
    }

    /// The names in apt's lists of what can be installed. Empty if there are no lists.
    const std::vector<std::string>& offered_by_apt() const;

    /// The one of those that `choose` gives for a library, which is asked once.
    template <class Choose>
    const std::string& offered_for(const std::string& library, Choose choose) const {
        return offered_for_.get(library, [&] { return choose(library, offered_by_apt()); });
    }

    const Databases& system_databases() const;
    /// The system's package that goes by this name, or provides it. Null if there is none.
    const InstalledPackage* system_package(const std::string& name) const;

    /// Those that were asked for, and that this build of libdoctor cannot read.
    std::vector<std::string> unreadable_records() const;

    /// The nearest first, and those of the system last.
    std::vector<const PackageDatabase*> databases_above(const std::string& path, bool with_system) const;

private:
    const InstalledPackage* find_owner(const std::string& real) const;

    const FileTree& files_;
    Memo<std::string, std::unique_ptr<Databases>> by_directory_;
    Lazy<std::unique_ptr<Databases>> of_system_;
    Memo<std::string, const InstalledPackage*> owners_;  ///< By path.
    Lazy<std::vector<std::string>> offered_by_apt_;

    mutable std::atomic<bool> lacks_rpm_records_ = false;
    mutable std::atomic<bool> lacks_apt_lists_ = false;
    Memo<std::string, std::string> offered_for_;
    Memo<std::string, std::optional<Move>> moves_;
};

}  // namespace libdoctor
