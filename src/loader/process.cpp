#include "loader/process.h"

#include <algorithm>

#include "format/elf/elf_file.h"

namespace libdoctor {

const Attempt* Request::refused() const {
    const auto found = std::ranges::find(attempts, Outcome::refused, &Attempt::outcome);
    return object != no_object || found == attempts.end() ? nullptr : &*found;
}

const Request* Process::request_for(ObjectId id) const {
    const MaybeRequest request = objects.at(id).request;
    return request == no_request ? nullptr : &requests.at(request.value());
}

const Attempt* Process::attempt_for(ObjectId id) const {
    const Request* request = request_for(id);
    return request == nullptr || request->attempts.empty() ? nullptr : &request->attempts.back();
}

void note_answer(Process& process, RequestId id) {
    const Request& request = process.requests[id];
    if (request.object == no_object || request.object == main_program) return;
    Object& object = process.objects[request.object.value()];
    if (object.request != no_request) return;
    object.request = id;
    object.name = request.name;
    if (request.purpose != Purpose::open) object.parent = request.requester;
}

std::vector<ObjectId> direct_dependencies(const Process& process, ObjectId id) {
    std::vector<ObjectId> dependencies;
    dependencies.reserve(process[id].needs.size());
    for (const RequestId need : process[id].needs)
        if (const MaybeObject found = process.requests[need].object; found != no_object)
            dependencies.push_back(found.value());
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
    for (MaybeObject link = id; link != no_object; link = process[link.value()].parent)
        if (!process[link.value()].path.empty()) chain.push_back(link.value());
    std::ranges::reverse(chain);
    return chain;
}

const ElfFile& Object::elf() const {
    if (elf_of(*file) == nullptr) throw std::logic_error("a file that is not ELF was taken for it");
    return *elf_of(*file);
}

void refuse_start(Process& process, Refusal refusal, std::string path) {
    refusal.path = std::move(path);
    process.refusals.push_back(std::move(refusal));
    process.start = Start::refused;
}

}  // namespace libdoctor
