#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "sweep/other_systems.h"

namespace libdoctor {

/// Builds of one module for different systems, libcs or host releases form a group. If one of them loads here, the
/// others are not findings. If none does, only the likeliest is.
class Variants {
public:
    Variants(const OtherSystems& systems, const FileTree& files, size_t targets)
        : systems_(systems), files_(files), builds_(targets) {}

    /// For each target in a tree. Safe from several threads.
    void add(size_t position, const TargetReport& report);

    /// Once all are added: the build to use in place of one that fails. Empty if its failure stands.
    std::string better_build(size_t position) const;

private:
    struct Build {
        std::string path;
        bool fails = false;
        bool is_for_other_release = false;
    };

    const OtherSystems& systems_;
    const FileTree& files_;
    std::vector<Build> builds_;
    Lazy<std::map<std::string, std::vector<const Build*>>> groups_;
};

}  // namespace libdoctor
