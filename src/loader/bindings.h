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
    struct Table {
        explicit Table(std::vector<Binding> all) : entries(std::move(all)) {
            for (uint32_t position = 0; position < entries.size(); ++position)
                if (entries[position].provider == no_object) unbound.push_back(position);
        }

        std::vector<Binding> entries;
        std::vector<uint32_t> unbound;
    };

    Bindings() = default;
    explicit Bindings(std::vector<Binding> all) : table_(std::make_shared<const Table>(std::move(all))) {}
    /// The table names each provider by its position among `providers`.
    Bindings(std::shared_ptr<const Table> shared, std::vector<ObjectId> providers)
        : table_(std::move(shared)), providers_(std::move(providers)) {}

    size_t size() const { return table_ == nullptr ? 0 : table_->entries.size(); }

    Binding operator[](size_t position) const {
        const Binding entry = table_->entries[position];
        return providers_.empty() || entry.provider == no_object
                   ? entry
                   : Binding{providers_[entry.provider.value()], entry.definition};
    }

    /// The positions of those that have no provider, weak ones too.
    std::span<const uint32_t> unbound() const {
        return table_ == nullptr ? std::span<const uint32_t>() : table_->unbound;
    }

    /// Null unless other processes may have the same table.
    const Table* shared_table() const { return providers_.empty() ? nullptr : table_.get(); }
    /// What the providers of a shared table are in this process.
    const std::vector<ObjectId>& shared_providers() const { return providers_; }

    std::vector<Binding> copy() const {
        std::vector<Binding> all(size());
        for (size_t position = 0; position < all.size(); ++position) all[position] = (*this)[position];
        return all;
    }

    /// A shared table stays, if it says the same.
    void change_to(std::vector<Binding> all) {
        for (size_t position = 0; position < all.size(); ++position) {
            if (all[position] == (*this)[position]) continue;
            *this = Bindings(std::move(all));
            return;
        }
    }

private:
    std::shared_ptr<const Table> table_;
    std::vector<ObjectId> providers_;
};

}  // namespace libdoctor
