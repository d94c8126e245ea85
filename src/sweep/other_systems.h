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

    /// The main one comes first.
    const std::vector<InstalledLoader>& installed(const FileTree& files) const;

    /// For a file that no loader here would take.
    std::optional<Foreign> without_loader(const Target& target) const;

    /// Whether it is for the main system here. A damaged file counts, whichever system it was for.
    bool is_native(const FileTree& files, const std::string& path) const;

    /// For a Mach-O file that fails, and that a package has brought along for its tests or for other users. Most of
    /// the `items` must be ELF.
    std::optional<Foreign> among_linux_files(const TargetReport& report, const FileTree& files,
                                             const std::vector<Item>& items) const;

private:
    Loader& loader_;
    Lazy<std::vector<InstalledLoader>> installed_;
    Lazy<bool> is_mostly_elf_;
};

}  // namespace libdoctor
