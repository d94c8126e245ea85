#pragma once

#include <optional>
#include <unordered_map>

#include "loader/loader.h"

namespace libdoctor {

/// Whether it has anything to offer a plugin. A library must open some itself.
bool may_supply_plugins(const Binary& binary, const std::string& path, bool is_program);

/// A program or library in which a plugin might be opened.
struct PossibleHost {
    /// The target of the launch must have been found.
    PossibleHost(Launch its_launch, const Process& process);

    std::string path;
    Launch launch;

    // These are empty for a file that has nothing to offer a plugin.
    bool opens_libraries = false;
    BinaryPointer binary;
    std::vector<BinaryPointer> libraries;  ///< Of a program, without those that every process may have.

    bool is_program() const { return launch.opens.empty(); }
};

/// What the targets of one check tell about each other.
class CheckedTree {
public:
    /// What one target does when it is loaded by itself.
    struct Entry {
        /// The target of the launch must have been found, and started or opened.
        Entry(const Launch& launch, const Process& process);

        PossibleHost host;
        FileId file;
        bool loads = false;
        std::vector<FileId> linked;  ///< What it needs itself.
        std::vector<FileId> loaded;  ///< All that comes with it.
    };

    CheckedTree() = default;
    explicit CheckedTree(std::vector<std::optional<Entry>> entries);
    CheckedTree(const CheckedTree&) = delete;
    CheckedTree& operator=(const CheckedTree&) = delete;
    ~CheckedTree() = default;

    using Hosts = std::vector<const PossibleHost*>;

    bool holds(const FileId& file) const { return uses_.contains(file) && uses_.at(file).is_target; }
    /// Those that may supply a plugin. Programs that do not load are among them, after the others.
    const Hosts& suppliers() const { return suppliers_; }
    /// Those that name the file among their own needs.
    const Hosts& linkers_of(const FileId& file) const { return uses_of(file).linkers; }
    /// Those that load, and bring the file with them.
    const Hosts& loaders_of(const FileId& file) const { return uses_of(file).loaders; }

private:
    struct Uses {
        bool is_target = false;
        Hosts linkers;
        Hosts loaders;
    };

    const Uses& uses_of(const FileId& file) const { return uses_.contains(file) ? uses_.at(file) : unused_; }

    std::vector<std::optional<Entry>> entries_;
    Hosts suppliers_;
    std::unordered_map<FileId, Uses, FileId::Hash> uses_;
    Uses unused_;
};

}  // namespace libdoctor
