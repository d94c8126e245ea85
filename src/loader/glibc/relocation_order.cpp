#include "loader/glibc/relocation_order.h"

#include <ranges>

#include "loader/glibc/tunables.h"
#include "support/text.h"

namespace libdoctor {
namespace {

std::vector<ObjectId> depth_first_order(const Process& process, const Stage& stage) {
    std::vector<ObjectId> order;
    std::vector<bool> visited(process.objects.size());
    std::vector<std::pair<ObjectId, size_t>> path;  // Each object with its next need. No recursion: chains can be long.
    const auto visit = [&](ObjectId id) {
        if (!visited[id]) path.emplace_back(id, 0);
        visited[id] = true;
    };
    for (const ObjectId start : std::views::reverse(stage.members)) {
        for (visit(start); !path.empty();) {
            auto& [id, next] = path.back();
            if (next == process[id].needs.size()) {
                order.push_back(id);
                path.pop_back();
            } else if (const MaybeObject needed = process.requests[process[id].needs[next++]].object;
                       needed != no_object && needed != main_program) {
                visit(needed.value());
            }
        }
    }
    if (!order.empty()) std::ranges::stable_partition(order, [&](ObjectId id) { return id != stage.members[0]; });
    return order;
}

/// RHEL 7's dlopen clears only half of its 16-bit counters, and in a cycle the rest decide the order. What the stack
/// holds there does not vary, and was measured on x86-64: pointers, whose top 16 bits are 0, or for five objects 0
/// and 4.
size_t leftover_counter(size_t position, size_t count) {
    if (position < count / 2) return 0;
    if (count == 5) return position == 4 ? 4 : 0;
    return position % 4 == 3 ? 0 : UINT16_MAX;
}

/// The older way: each object from `first` on is moved behind its last user, until that has been tried too often, as
/// in a cycle. `top` counts as a user of all.
std::vector<ObjectId> rotated_order(const Process& process, const std::vector<ObjectId>& objects, size_t first,
                                    ObjectId top, bool has_leftovers) {
    struct Entry {
        ObjectId id;
        std::vector<ObjectId> needs;
        size_t visits = 0;
    };
    std::vector<Entry> list;
    for (const ObjectId id : objects) list.push_back({id, id == top ? objects : direct_dependencies(process, id)});
    for (size_t i = 0; has_leftovers && i < list.size(); ++i) list[i].visits = leftover_counter(i, list.size());
    for (size_t at = first; at < list.size();) {
        ++list[at].visits;
        size_t user = list.size() - 1;
        while (user > at && !contains(list[user].needs, list[at].id)) --user;
        const std::span moved = std::span(list).subspan(at, user - at + 1);
        std::ranges::rotate(moved, moved.begin() + 1);
        if (user > at && list[at].visits <= list.size() - at) continue;
        for (Entry& entry : std::span(list).subspan(++at)) entry.visits = 0;
    }
    std::vector<ObjectId> order;
    for (const Entry& entry : std::views::reverse(list)) order.push_back(entry.id);
    return order;
}

}  // namespace

std::vector<ObjectId> relocation_order(const Process& process, const Stage& stage, const std::vector<ObjectId>& fresh,
                                       std::string_view tunables) {
    constexpr size_t most_rotated = 100;  // Its cost grows with the cube of this, and faster in cycles.
    const GlibcFeatures& features = process.runtime->features;
    const bool is_depth_first =
        features.sorts_depth_first && tunable_number(tunables, "glibc.rtld.dynamic_sort", 1, 2) != 1U;
    if (is_depth_first || fresh.empty() || stage.members.size() > most_rotated)
        return depth_first_order(process, stage);
    // Until filters could be opened, dlopen sorted what was new a second time, and let its own library move too.
    const bool sorts_again = !process.stages.empty() && !features.opens_filters;
    return rotated_order(process, sorts_again ? fresh : stage.members, sorts_again ? 0 : 1, stage.members[0],
                         sorts_again && features.leaves_sort_counters_dirty);
}

}  // namespace libdoctor
