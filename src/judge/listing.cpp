#include "judge/listing.h"

#include <algorithm>

#include "diagnose/core/search_paths.h"
#include "knowledge/variables.h"
#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {
namespace {

std::vector<ObjectId> listed_members(const Context& context) {
    if (context.target() == no_object) return {};
    const ObjectId target = context.target().value();
    if (context.process.stages.empty()) return {target};
    std::vector<ObjectId> members = context.process.stages.back().members;
    std::ranges::stable_partition(members, [&](ObjectId id) { return id == target; });  // A filtee may precede it.
    return members;
}

Dependency describe_need(const Context& context, const Request& request) {
    Dependency need{.name = request.name, .refused = request.refused() != nullptr, .optional = request.is_optional()};
    if (request.object != no_object) need.path = context.process[request.object.value()].path;
    if (need.refused) need.path = context.files().absolute(request.refused()->path);
    return need;
}

}  // namespace

std::vector<LoadedObject> list_objects(const Context& context, const std::vector<OpenedByName>& opened, bool in_full) {
    const Process& process = context.process;
    const std::vector<ObjectId> members = listed_members(context);
    std::vector<const Request*> first_request(process.objects.size());
    for (const ObjectId id : members)
        for (const RequestId need : process[id].needs)
            if (const Request& request = process.requests[need];
                request.object != no_object && first_request[request.object.value()] == nullptr)
                first_request[request.object.value()] = &request;

    std::vector<LoadedObject> objects;
    objects.reserve(members.size());
    for (const ObjectId id : members) {
        LoadedObject object{.name = process[id].name,
                            .path = process[id].path,
                            .via = std::string(rule_of(context, id)),
                            .size = process[id].file->status.size};
        if (id == members[0]) {
            object.name = base_name(object.name);
        } else if (first_request[id] != nullptr) {
            object.name = first_request[id]->name;
            object.needed_by = process[first_request[id]->requester].path;
        }
        if (in_full) {
            object.build_id = hexadecimal(process[id].binary->build_id());
            object.needs.reserve(process[id].needs.size());
            for (const RequestId need : process[id].needs)
                object.needs.push_back(describe_need(context, process.requests[need]));
        }
        for (const OpenedByName& each : opened)
            if (each.opener == id)
                object.opens.push_back({.name = each.name, .path = each.path, .optional = !each.is_required});
        objects.push_back(std::move(object));
    }
    return objects;
}

std::vector<SymbolBinding> list_bindings(const Context& context) {
    std::vector<SymbolBinding> listed;
    for (const ObjectId id : listed_members(context)) {
        const Object& object = context.process[id];
        for (size_t i = 0; i < object.bindings.size(); ++i) {
            const auto references = object.binary->references();
            const MaybeObject provider = object.bindings[i].provider;
            // Two uses of one symbol are listed apart only where they land in different places.
            if (i > 0 && references[i - 1].index == references[i].index && object.bindings[i - 1].provider == provider)
                continue;
            listed.push_back({.from = object.path,
                              .symbol = object.binary->spelling(references[i].name.text()),
                              .version = std::string(object.binary->version_of(references[i])),
                              .to = provider == no_object ? "" : context.process[provider.value()].path});
        }
    }
    return listed;
}

MachineReport describe_machine(const Machine& machine, const Environment& environment, const std::string& rank) {
    MachineReport report{machine.name, rank};
    for (const auto& [name, value] : environment)
        if (is_loader_variable(name)) report.variables[name] = value;
    return report;
}

}  // namespace libdoctor
