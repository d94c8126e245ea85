#pragma once

#include <memory>
#include <string>
#include <vector>

#include "environment/packages/database.h"
#include "environment/packages/distribution.h"
#include "support/command_line.h"

namespace libdoctor {

/// Where a command will be pasted.
struct CommandSite {
    const FileTree& files;
    const Environment& environment;
    bool needs_sudo = false;

    CommandLine as_root(std::string_view words) const;
    bool has_program(std::string_view name) const;
};

/// A command, with what its user must know. Without a command, the note says why there is none, or is empty if the
/// manager has no such thing.
struct ManagerCommand {
    CommandLine line;
    std::string note;
};

/// Other builds to put in the place of installed ones.
struct OtherBuild {
    std::vector<std::string> wanted;    ///< As requirements.
    std::vector<std::string> unwanted;  ///< Packages to remove first, if they are installed.
    std::string index;                  ///< Empty for the usual one.
};

/// The commands of the manager that owns a package, for the very environment that it is in. Each keeps the source and
/// the build of every package that it touches: another source may have a stranger's package under the same name.
class PackageCommands {
public:
    using Requirements = std::vector<const Requirement*>;

    PackageCommands(const InstalledPackage& package, const CommandSite& site) : package_(package), site_(site) {}
    PackageCommands(const PackageCommands&) = delete;
    PackageCommands& operator=(const PackageCommands&) = delete;
    virtual ~PackageCommands() = default;

    /// At the same version.
    virtual ManagerCommand reinstall() const = 0;
    /// The same, where one file was changed. A manager that links files from its cache must not bring that file back.
    virtual ManagerCommand restore(const std::string& /*path*/) const { return reinstall(); }
    /// To its newest release. pip and conda keep `other` as it is, and the system upgrades that too. It may be null.
    virtual ManagerCommand upgrade(const InstalledPackage* other) const = 0;
    /// Keeps its version, and installs these as it requires them.
    virtual ManagerCommand satisfy(const Requirements& /*unmet*/) const { return {}; }
    /// From its source, against what is installed now.
    virtual ManagerCommand rebuild() const { return {}; }
    virtual ManagerCommand replace_with(const OtherBuild& /*build*/) const { return {}; }
    virtual ManagerCommand uninstall() const { return {}; }
    /// Public packages, by the names that its manager has for them.
    virtual ManagerCommand install(const std::vector<std::string>& /*names*/) const { return {}; }

protected:
    const std::string& name() const { return package_.id().name; }
    const FileTree& files() const { return site_.files; }

    const InstalledPackage& package_;
    const CommandSite site_;
};

template <class Commands>
std::unique_ptr<PackageCommands> make_commands(const InstalledPackage& package, const CommandSite& site) {
    return std::make_unique<Commands>(package, site);
}

inline std::unique_ptr<PackageCommands> commands_for(const InstalledPackage& package, const CommandSite& site) {
    return package.manager().commands(package, site);
}

/// For a distribution's own packages.
class SystemCommands : public PackageCommands {
public:
    using PackageCommands::PackageCommands;
    ManagerCommand reinstall() const override {
        return {command(&SystemManager::reinstall).with_names({name() + package_.build()})};
    }
    ManagerCommand upgrade(const InstalledPackage* other) const override;
    ManagerCommand satisfy(const Requirements& unmet) const override;
    ManagerCommand install(const std::vector<std::string>& names) const override {
        return {command(&SystemManager::install).with_names(names)};
    }

private:
    CommandLine command(std::string_view SystemManager::* verb) const;
};

/// For where the records do not say where a package came from.
ManagerCommand unknown_source(const InstalledPackage& package);

}  // namespace libdoctor
