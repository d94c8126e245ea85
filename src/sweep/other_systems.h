#pragma once

#include <optional>

#include "judge/target.h"
#include "loader/abi.h"
#include "support/lazy.h"
#include "sweep/inventory.h"

namespace libdoctor {

/// Packages carry files for many systems, and cross compilers have libraries of their own. Those are not broken.
class OtherSystems {
public:
    struct Foreign {
        NotCheckedKind kind = NotCheckedKind::other_system;
        std::string remark;
        bool is_in_app = false;  ///< An Android package is for no system but Android, so --root would not help.
    };

    explicit OtherSystems(Loader& loader) : loader_(loader) {}

    /// For a file that no loader here would take.
    std::optional<Foreign> without_loader(const Target& target) const;

    using Builds = std::function<const std::vector<std::string>&()>;
    /// For a library that fails, and is a prebuilt choice for a system that is not the main one here. One of the
    /// `builds` must be the same choice for this system.
    std::optional<Foreign> beside_native_build(const Target& target, const Builds& builds) const;

    /// For a Mach-O file that fails, and that a package has brought along for its tests or for other users. Most of
    /// the `items` must be ELF.
    std::optional<Foreign> among_linux_files(const TargetReport& report, const FileTree& files,
                                             const std::vector<Item>& items) const;

    /// Equal for the builds of one library for several systems: its path without their names.
    static std::string choice_of(std::string_view path);

private:
    const std::vector<InstalledLoader>& installed(const FileTree& files) const;
    bool is_native(const FileTree& files, const std::string& path) const;

    Loader& loader_;
    Lazy<std::vector<InstalledLoader>> installed_;
    Lazy<bool> is_mostly_elf_;
};

}  // namespace libdoctor
