#include "loader/process.h"

#include <algorithm>

namespace libdoctor {

std::vector<ObjectId> direct_dependencies(const Process& process, ObjectId id) {
    std::vector<ObjectId> dependencies;
    for (const RequestId need : process[id].needs)
        if (const ObjectId found = process.requests[need].object; found != no_object) dependencies.push_back(found);
    return dependencies;
}

std::vector<ObjectId> closure_of(const Process& process, ObjectId id) {
    std::vector<ObjectId> closure{id};
    std::vector<bool> seen(process.objects.size());
    seen[id] = true;
    for (size_t next = 0; next < closure.size(); ++next) {
        for (const ObjectId dependency : direct_dependencies(process, closure[next])) {
            if (!seen[dependency]) closure.push_back(dependency);
            seen[dependency] = true;
        }
    }
    return closure;
}

std::vector<ObjectId> chain_to(const Process& process, ObjectId id) {
    std::vector<ObjectId> chain;
    for (; id != no_object; id = process[id].parent)
        if (!process[id].path.empty()) chain.push_back(id);
    std::ranges::reverse(chain);
    return chain;
}

}  // namespace libdoctor
