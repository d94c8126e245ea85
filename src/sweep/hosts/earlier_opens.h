#pragma once

#include "diagnose/hosts/placement.h"
#include "diagnose/hosts/roles.h"
#include "sweep/hosts/package_files.h"

namespace libdoctor {

/// Finds what a host will have opened before a library: other plugins, and the libraries of imported Python packages.
class EarlierOpens {
public:
    EarlierOpens(const PackageFiles& relatives, const Plugin& stray) : relatives_(relatives), stray_(stray) {}

    /// Opens those that supply something which is lacking, at this position among the launch's dlopen calls.
    void add_to(Placement& placement, size_t position);

    /// The plugin beside it that has most of the symbols. Null if none has any.
    const PackageFiles::File* best_sibling(const Unresolved& lacks);

private:
    struct Supplier {
        const PackageFiles::File* file;
        const Binary* binary;
    };

    void add_supplier(std::vector<Supplier>& list, const PackageFiles::File& file) const;
    const std::vector<Supplier>& siblings();
    const std::vector<Supplier>& imported(const Launch& launch);
    bool is_opened_globally(const Supplier& sibling, const Placement& placement) const;
    bool asks_to_be_global(const Supplier& sibling, const HostKind* kind) const;
    /// Whether the library has the word as a string of its own.
    bool names(std::string_view word);
    /// A plugin beside it that it links to, and that the loader would not find.
    std::optional<Open> linked_sibling(const Unresolved& lacks) const;
    std::optional<Open> sibling_with_libraries(const Placement& placement, const Unresolved& lacks);
    std::optional<Open> next_open(const Placement& placement);

    const PackageFiles& relatives_;
    const Plugin& stray_;
    std::optional<std::vector<Supplier>> siblings_;
    std::optional<std::vector<Supplier>> imported_;
    std::optional<Constants> constants_;
};

}  // namespace libdoctor
