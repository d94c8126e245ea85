#include "loader/bindings.h"

#include <bit>
#include <utility>

#include "support/cache_key.h"

namespace libdoctor {

Bindings::Bindings(std::vector<Binding> all) {
    Table table{std::move(all)};
    std::vector<uint32_t> numbers;  // By object, counted from 1.
    uint64_t recent = 0;
    CacheKey pattern;
    for (uint32_t position = 0; position < table.entries.size(); ++position) {
        MaybeObject& provider = table.entries[position].provider;
        uint32_t number = 0;
        if (provider == no_object) {
            table.unbound.push_back(position);
        } else {
            const ObjectId id = provider.value();
            if (id >= numbers.size()) numbers.resize(id + 64);
            if (numbers[id] == 0) {
                providers_.push_back(id);
                numbers[id] = static_cast<uint32_t>(providers_.size());
            }
            number = numbers[id];
            provider = number - 1;
        }
        recent = std::rotl(recent, 16) ^ number;
        if (position % 4 == 3) pattern.add(std::exchange(recent, 0));
    }
    table.pattern = pattern.add(recent).value();
    table_ = std::make_shared<const Table>(std::move(table));
}

Bindings Bindings::with_providers(std::vector<ObjectId> others) const {
    Bindings same;
    same.table_ = table_;
    same.providers_ = std::move(others);
    return same;
}

void Bindings::change_to(std::vector<Binding> all) {
    if (all != copy()) *this = Bindings(std::move(all));
}

std::vector<Binding> Bindings::copy() const {
    std::vector<Binding> all(size());
    for (size_t position = 0; position < all.size(); ++position) all[position] = (*this)[position];
    return all;
}

}  // namespace libdoctor
