#pragma once

#include <span>
#include <unordered_map>
#include <vector>

#include "format/opened_file.h"
#include "support/memo.h"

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
        Row& row = *rows_.get(file.serial, [] { return std::make_unique<Row>(); });
        std::vector<Partner> partners;
        std::unique_lock lock(row.mutex);
        for (size_t position = 0; position < others.size(); ++position) {
            const size_t serial = others[position]->serial;
            const size_t word = serial / 32;
            const uint64_t asked = uint64_t{1} << (2 * (serial % 32));
            const uint64_t has_value = asked << 1U;
            if (row.flags.size() <= word) row.flags.resize(word + 16);
            if ((row.flags[word] & asked) == 0) {
                lock.unlock();
                std::optional<Value> value = relate(*others[position]);
                lock.lock();
                row.flags[word] |= value ? asked | has_value : asked;
                if (value) row.values.try_emplace(serial, std::move(*value));
            }
            if ((row.flags[word] & has_value) == 0) continue;
            if (partners.empty()) partners.reserve(8);
            partners.push_back({position, &row.values.at(serial)});
        }
        return partners;
    }

private:
    struct Row {
        std::mutex mutex;
        std::vector<uint64_t> flags;  ///< For each serial: whether it was asked about, and whether it has a value.
        std::unordered_map<size_t, Value> values;
    };

    Memo<uint32_t, std::unique_ptr<Row>> rows_;
};

}  // namespace libdoctor
