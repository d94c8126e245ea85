#pragma once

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

    bool is_begun(const KeyView<Key>& key) const { return values_[key].is_begun(); }

private:
    ConcurrentMap<Key, Lazy<Value>, Hash> values_;
};

}  // namespace libdoctor
