#pragma once

#include <memory>

#include "loader/loader.h"
#include "support/hash_index.h"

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
        bool loads = false;
        // Files go by their serials.
        uint32_t file = 0;
        std::vector<uint32_t> linked;  ///< What it needs itself.
        std::vector<uint32_t> loaded;  ///< All that comes with it.
    };

    CheckedTree() = default;
    explicit CheckedTree(std::vector<std::unique_ptr<Entry>> entries);
    CheckedTree(const CheckedTree&) = delete;
    CheckedTree& operator=(const CheckedTree&) = delete;
    ~CheckedTree() = default;

    using Hosts = std::vector<const PossibleHost*>;

    bool holds(const OpenedFile& file) const { return !hosts_in(targets_, file).empty(); }
    /// Those that may supply a plugin. Programs that do not load are among them, after the others.
    const Hosts& suppliers() const { return suppliers_; }
    /// Those that name the file among their own needs.
    Hosts linkers_of(const OpenedFile& file) const { return hosts_in(linkers_, file); }
    /// Those that load, and bring the file with them.
    Hosts loaders_of(const OpenedFile& file) const { return hosts_in(loaders_, file); }

private:
    Hosts hosts_in(const HashIndex& index, const OpenedFile& file) const;

    std::vector<std::unique_ptr<Entry>> entries_;  ///< Null for a target that was not loaded.
    Hosts suppliers_;
    // From serials to positions among the entries:
    HashIndex targets_;
    HashIndex linkers_;
    HashIndex loaders_;
};

}  // namespace libdoctor
