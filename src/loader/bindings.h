#pragma once

#include <memory>
#include <span>
#include <vector>

#include "support/optional_id.h"

namespace libdoctor {

using ObjectId = uint32_t;
using MaybeObject = OptionalId<struct Object>;
constexpr MaybeObject no_object;

/// Where one reference landed.
struct Binding {
    /// In place of a definition: an old glibc ended the lookup with an error, which it does for weak references too.
    static constexpr uint32_t cut_short = UINT32_MAX;

    MaybeObject provider;
    uint32_t definition = 0;  ///< For Binary::definition.

    bool operator==(const Binding&) const = default;
};

/// Where each reference of one object landed. A library binds alike in most processes, and those share one table.
class Bindings {
public:
    Bindings() = default;
    explicit Bindings(std::vector<Binding> all);

    /// The same, in a process that has other numbers for `providers()`.
    Bindings with_providers(std::vector<ObjectId> others) const;
    /// The table stays, if it says the same.
    void change_to(std::vector<Binding> all);

    size_t size() const { return table_ ? table_->entries.size() : 0; }
    Binding operator[](size_t position) const {
        const Binding entry = table_->entries[position];
        return entry.provider == no_object ? entry : Binding{providers_[entry.provider.value()], entry.definition};
    }
    std::vector<Binding> copy() const;

    /// The positions of those that have no provider, weak ones too.
    std::span<const uint32_t> unbound() const { return table_ ? table_->unbound : std::span<const uint32_t>(); }
    /// In the order of their first bindings.
    const std::vector<ObjectId>& providers() const { return providers_; }
    /// A digest of which reference goes to which of those.
    uint64_t pattern() const { return table_ ? table_->pattern : 0; }

private:
    struct Table {
        std::vector<Binding> entries;  ///< With positions among the providers in their place.
        std::vector<uint32_t> unbound;
        uint64_t pattern = 0;
    };

    std::shared_ptr<const Table> table_;
    std::vector<ObjectId> providers_;
};

}  // namespace libdoctor
