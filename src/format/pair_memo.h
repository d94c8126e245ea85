#pragma once

#include <algorithm>
#include <forward_list>
#include <span>
#include <vector>

#include "format/opened_file.h"
#include "support/concurrent_map.h"

namespace libdoctor {

/// What one file has to do with another, for files that meet in many processes. Most pairs have nothing to do with each
/// other, and those take two bits. All files must be of one store. Safe from several threads.
template <class Value>
class PairMemo {
public:
    struct Partner {
        size_t position;
        const Value* value;
    };

    /// Those of the `others`, in order, for which `relate` gives a value.
    template <class Relate>
    std::vector<Partner> partners_of(const OpenedFile& file, std::span<const OpenedFile* const> others,
                                     Relate relate) const {
        Row& row = rows_[file.serial];
        std::unique_lock lock(row.mutex);
        std::vector<Partner> partners;
        partners.reserve(std::min(row.values.size(), others.size()));
        // Threads that meet a large file at the same time share the work: each leaves the others' pairs for last.
        for (const bool is_last_round : {false, true}) {
            bool has_left_any = false;
            for (size_t position = 0; position < others.size(); ++position) {
                const uint32_t serial = others[position]->serial;
                const State state = row.state_of(serial);
                if (state == unrelated) continue;
                if (state == begun && !is_last_round) {
                    has_left_any = true;
                } else if (state != related) {
                    row.set(serial, begun);
                    lock.unlock();
                    std::optional<Value> value = relate(*others[position]);
                    lock.lock();
                    row.settle(serial, std::move(value));
                }
                if (row.state_of(serial) == related) partners.push_back({position, row.place_of(serial)->value});
            }
            if (!has_left_any) break;
            partners.clear();
        }
        return partners;
    }

private:
    enum State : uint8_t { unknown, begun, unrelated, related };

    struct Row {
        struct Entry {
            uint32_t serial;
            const Value* value;
        };

        std::mutex mutex;
        std::vector<uint8_t> states;  ///< Four serials to a byte.
        std::vector<Entry> values;    ///< Sorted.
        std::forward_list<Value> storage;

        State state_of(uint32_t serial) const {
            return serial / 4 < states.size() ? State(states[serial / 4] >> (2 * (serial % 4)) & 3U) : unknown;
        }
        void set(uint32_t serial, State state) {
            if (serial / 4 >= states.size()) states.resize((serial / 4) + 128);
            states[serial / 4] ^= static_cast<uint8_t>((state_of(serial) ^ state) << (2 * (serial % 4)));
        }
        auto place_of(uint32_t serial) const { return std::ranges::lower_bound(values, serial, {}, &Entry::serial); }
        void settle(uint32_t serial, std::optional<Value> value) {
            if (state_of(serial) != begun) return;
            if (value) values.insert(place_of(serial), {serial, &storage.emplace_front(std::move(*value))});
            set(serial, value ? related : unrelated);
        }
    };

    ConcurrentMap<uint32_t, Row> rows_;  ///< By serial.
};

}  // namespace libdoctor
