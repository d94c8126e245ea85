#pragma once

#include <deque>
#include <unordered_map>

#include "environment/packages/records.h"
#include "support/hash_index.h"
#include "support/lazy.h"
#include "support/memo.h"

namespace libdoctor {

class PackageDatabase;

enum class Integrity : uint8_t { unknown, intact, changed };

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

    /// The requirements that no installed package meets.
    std::vector<const Requirement*> missing_requirements() const;
    /// Whether one of those is named like the library, and so would probably bring it.
    bool lacks_package_for(std::string_view library) const;
    /// Those that are not installed, and those that are in a version which it does not allow.
    std::vector<const Requirement*> unmet_requirements() const;

    /// Whether it lists a library of the same stem.
    bool ships_any_version_of(std::string_view library) const;
    /// Compares a file with its record. A checksum is worked out once, and with `trusts_size` only where no size is
    /// recorded.
    Integrity integrity_of(const std::string& path, bool trusts_size = false) const;

    /// Whether its record lists a file that should be there and is not.
    bool has_lost(const std::string& path) const;

private:
    const PackageDatabase& database_;
    PackageRecord record_;
    Lazy<PackageContents> contents_;
    Lazy<std::unique_ptr<TupleMemo<Integrity, std::string, bool>>> integrity_;  ///< Few packages are asked.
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

/// For PackageManager::recorded_file, where PackageContents::recorded is filled.
RecordedFile file_in_contents(const InstalledPackage& package, const std::string& path);

/// By the names alone, since a package that is not installed has no record.
bool may_bring(const Requirement& requirement, std::string_view library);

}  // namespace libdoctor
