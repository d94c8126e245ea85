#pragma once

#include <deque>
#include <unordered_map>

#include "environment/packages/records.h"
#include "support/hash_index.h"
#include "support/lazy.h"

namespace libdoctor {

class PackageDatabase;

class InstalledPackage {
public:
    InstalledPackage(const PackageDatabase& database, PackageRecord record)
        : database_(database), record_(std::move(record)) {}

    const Package& id() const { return record_.id; }
    const PackageDatabase& database() const { return database_; }
    const std::string& place() const { return record_.place; }
    const std::string& build() const { return record_.build; }
    const std::string& record_path() const { return record_.path; }
    const PackageManager& manager() const { return *record_.manager; }
    /// "hdf5 1.14.3".
    std::string title() const { return id().name + " " + id().version; }
    bool is_of_system() const { return record_.place.empty(); }
    /// Read on first use.
    const PackageContents& contents() const { return contents_.get(record_.read_contents); }

    /// Whether a package manager put it there, so that its user did not build it.
    bool was_installed() const { return contents().installer != Installer::none; }

    /// The installed packages that it requires, and those that they do, down to a depth. Nearest first. What it
    /// merely suggests counts too.
    std::vector<const InstalledPackage*> dependencies(unsigned depth) const;

    /// Whether something that it cannot do without is not installed.
    bool lacks_dependency() const;
    /// Those that are not installed, and those that are in a version which it does not allow.
    std::vector<const Requirement*> unmet_requirements() const;

    /// Whether it lists a library of the same stem.
    bool ships_any_version_of(std::string_view library) const;
    /// Nothing if that is not recorded.
    std::optional<uint64_t> recorded_size(const std::string& path) const {
        return manager().recorded_size == nullptr ? std::nullopt : manager().recorded_size(*this, path);
    }

private:
    const PackageDatabase& database_;
    PackageRecord record_;
    Lazy<PackageContents> contents_;
};

/// A file as a record lists it.
struct ListedFile {
    const std::string* path;
    const InstalledPackage* package;
};

/// The packages of one manager in one place. Safe from several threads.
class PackageDatabase {
public:
    PackageDatabase(const FileTree& files, Records records);

    /// The path must hold no symlink. Null if no record lists it.
    const InstalledPackage* owner_of(const std::string& path) const;

    /// The package that meets a requirement, or null.
    const InstalledPackage* meeting(const Requirement& requirement) const;

    /// All that the records list under this name, whether or not they are there.
    std::vector<ListedFile> files_named(std::string_view name) const;

    /// The same, for a whole path.
    std::vector<ListedFile> files_at(const std::string& path) const;

    /// Reads all records now, on all threads.
    void read_all() const { index(); }

    const std::deque<InstalledPackage>& packages() const { return packages_; }
    const FileTree& files() const { return files_; }

private:
    struct Index {
        std::vector<ListedFile> files;
        HashIndex by_name;
    };

    const Index& index() const {
        return index_.get([&] { return read_index(); });
    }
    Index read_index() const;
    std::vector<ListedFile> namesakes_of(std::string_view name) const;
    bool is_same_place(const std::string& listed, const std::string& path) const;

    const FileTree& files_;
    std::deque<InstalledPackage> packages_;
    std::unordered_map<std::string, const InstalledPackage*> by_name_;
    mutable std::atomic<unsigned> questions_ = 0;
    Lazy<Index> index_;
};

}  // namespace libdoctor
