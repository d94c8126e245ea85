#pragma once

#include <array>
#include <atomic>
#include <bit>
#include <forward_list>
#include <mutex>
#include <string>
#include <vector>

namespace libdoctor {

/// What a map is asked with. A text need not be copied for that.
template <class Key>
using KeyView = std::conditional_t<std::is_same_v<Key, std::string>, std::string_view, Key>;

/// A map that only grows, and whose values stay where they are. Safe from several threads, if the values are. A known
/// key takes no lock, as all threads ask about the same few all the time.
template <class Key, class Value, class Hash = std::hash<KeyView<Key>>>
class ConcurrentMap {
public:
    Value& operator[](const KeyView<Key>& key) const {
        const uint64_t hash = Hash()(key) * 0x9e3779b97f4a7c15U;  // The hash of a number is that number.
        const size_t part = hash >> 60U;
        const Table* table = tables_[part].load(std::memory_order_acquire);
        const Slot* slot = table == nullptr ? nullptr : find(*table, hash, key).second;
        return (slot != nullptr ? *slot : add(part, hash, key)).value;
    }

private:
    struct Slot {
        Slot(uint64_t its_hash, const KeyView<Key>& its_key) : hash(its_hash), key(its_key) {}
        uint64_t hash;
        Key key;
        mutable Value value{};
    };

    /// Its size is a power of two, and it is at most half full.
    using Table = std::vector<std::atomic<const Slot*>>;

    struct Part {
        std::mutex mutex;
        std::forward_list<Slot> slots;
        std::forward_list<Table> tables;  ///< Somebody may still be reading one that was outgrown.
        size_t count = 0;
    };

    /// The key's position and its slot, or else the position that it would take.
    static std::pair<size_t, const Slot*> find(const Table& table, uint64_t hash, const KeyView<Key>& key) {
        for (size_t probe = hash >> 30U;; ++probe) {
            const size_t position = probe & (table.size() - 1);
            const Slot* slot = table[position].load(std::memory_order_acquire);
            if (slot == nullptr || (slot->hash == hash && slot->key == key)) return {position, slot};
        }
    }

    const Slot& add(size_t number, uint64_t hash, const KeyView<Key>& key) const {
        Part& part = parts_[number];
        const std::scoped_lock lock(part.mutex);
        if (part.tables.empty() || 2 * (part.count + 1) > part.tables.front().size()) {
            Table& larger = part.tables.emplace_front(std::bit_ceil(8 * (part.count + 1)));
            for (const Slot& slot : part.slots)
                larger[find(larger, slot.hash, slot.key).first].store(&slot, std::memory_order_relaxed);
            tables_[number].store(&larger, std::memory_order_release);
        }
        const auto [position, known] = find(part.tables.front(), hash, key);
        if (known != nullptr) return *known;
        part.tables.front()[position].store(&part.slots.emplace_front(hash, key), std::memory_order_release);
        ++part.count;
        return part.slots.front();
    }

    /// The newest of each part. They lie apart from the locks, whose every use would take them out of all other caches.
    mutable std::array<std::atomic<Table*>, 16> tables_{};
    mutable std::array<Part, 16> parts_;
};

}  // namespace libdoctor
