#include "sweep/hosts/checked_tree.h"

#include "diagnose/core/unresolved.h"
#include "diagnose/hosts/roles.h"
#include "knowledge/libraries.h"

namespace libdoctor {
namespace {

/// Whoever lacks the symbols of such a library forgot to link to it.
bool is_everyday_library(std::string_view name) { return is_system_runtime(name) || usual_provider(name) != nullptr; }

}  // namespace

bool may_supply_plugins(const Binary& binary, const std::string& path, bool is_program) {
    return is_program ? opens_libraries(binary) || has_own_exports(binary)
                      : !is_everyday_library(binary.true_name(path)) && opens_libraries(binary);
}

PossibleHost::PossibleHost(Launch its_launch, const Process& process) : launch(std::move(its_launch)) {
    const Object& top = process[target_of(launch, process).value()];
    path = top.path;
    if (!may_supply_plugins(*top.binary, path, is_program())) return;
    opens_libraries = !is_program() || libdoctor::opens_libraries(*top.binary);
    binary = {top.file, top.binary};
    for (const Object& object : process.objects)
        if (is_program() && &object != &top && !is_everyday_library(object.true_name()))
            libraries.emplace_back(object.file, object.binary);
}

CheckedTree::Entry::Entry(const Launch& launch, const Process& process)
    : host(launch, process), loads(libdoctor::loads(process)) {
    const ObjectId top = target_of(launch, process).value();
    file = process[top].file->serial;
    for (const ObjectId id : direct_dependencies(process, top)) linked.push_back(process[id].file->serial);
    for (const ObjectId id : process.stages.back().members)
        if (loads && id != top) loaded.push_back(process[id].file->serial);
}

CheckedTree::CheckedTree(std::vector<std::unique_ptr<Entry>> entries) : entries_(std::move(entries)) {
    Hosts broken;
    std::vector<HashIndex::Entry> targets;
    std::vector<HashIndex::Entry> linkers;
    std::vector<HashIndex::Entry> loaders;
    for (uint32_t i = 0; i < entries_.size(); ++i) {
        if (!entries_[i]) continue;
        const Entry& entry = *entries_[i];
        const PossibleHost* host = &entry.host;
        targets.push_back({entry.file, i});
        for (const uint32_t file : entry.linked) linkers.push_back({file, i});
        for (const uint32_t file : entry.loaded) loaders.push_back({file, i});
        if (host->binary && (entry.loads || host->is_program())) (entry.loads ? suppliers_ : broken).push_back(host);
    }
    append(suppliers_, std::move(broken));
    targets_ = HashIndex(targets);
    linkers_ = HashIndex(linkers);
    loaders_ = HashIndex(loaders);
}

CheckedTree::Hosts CheckedTree::hosts_in(const HashIndex& index, const OpenedFile& file) const {
    Hosts hosts;
    // The stand-in program and macOS's own libraries have no serial.
    if (file.serial != 0)
        index.find(file.serial, [&](uint32_t position) { hosts.push_back(&entries_[position]->host); });
    return hosts;
}

}  // namespace libdoctor
