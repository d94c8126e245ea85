#pragma once

#include <mutex>
#include <unordered_map>

#include "support/lazy.h"

namespace libdoctor {

/// Values that are worked out once for each key, and then stay where they are. Safe from several threads, and work on
/// one key holds up no other.
template <class Key, class Value, class Hash = std::hash<Key>>
class Memo {
public:
    template <class Make>
    const Value& get(const Key& key, Make make) const {
        std::unique_lock lock(mutex_);
        const Lazy<Value>& value = values_[key];
        lock.unlock();
        return value.get(make);
    }

private:
    mutable std::mutex mutex_;
    mutable std::unordered_map<Key, Lazy<Value>, Hash> values_;
};

}  // namespace libdoctor
