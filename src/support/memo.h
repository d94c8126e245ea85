#pragma once

#include <tuple>

#include "support/cache_key.h"
#include "support/concurrent_map.h"
#include "support/lazy.h"

namespace libdoctor {

/// Values that are worked out once for each key, and then stay where they are. Safe from several threads, and work on
/// one key holds up no other.
template <class Key, class Value, class Hash = std::hash<KeyView<Key>>>
class Memo {
public:
    template <class Make>
    const Value& get(const KeyView<Key>& key, Make make) const {
        return values_[key].get(make);
    }

private:
    ConcurrentMap<Key, Lazy<Value>, Hash> values_;
};

struct TupleHash {
    template <class... Parts>
    size_t operator()(const std::tuple<Parts...>& key) const {
        CacheKey hash;
        std::apply([&](const Parts&... parts) { (hash.add(std::hash<Parts>()(parts)), ...); }, key);
        return hash.value();
    }
};

/// A Memo whose key lists everything that the value depends on.
template <class Value, class... Parts>
using TupleMemo = Memo<std::tuple<Parts...>, Value, TupleHash>;

}  // namespace libdoctor
