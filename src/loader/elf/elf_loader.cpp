#include "loader/elf/elf_loader.h"

#include <list>

#include "format/elf/elf_file.h"
#include "loader/kernel.h"
#include "support/paths.h"
#include "support/text.h"
#include "system/machine.h"

namespace libdoctor {
namespace {

/// Sets a flag in a list that grows as needed, and tells whether it was clear.
bool mark(std::vector<bool>& flags, size_t index) {
    if (index >= flags.size()) flags.resize((2 * index) + 64);
    const bool was_clear = !flags[index];
    flags[index] = true;
    return was_clear;
}

}  // namespace

void ElfLoader::run(const LoadOptions& options) {
    options_ = &options;
    process_.objects.push_back({.name = std::string(base_name(runtime_.interpreter)),
                                .path = files_.absolute(runtime_.interpreter),
                                .file = runtime_.file,
                                .binary = elf_of(*runtime_.file),
                                .via = Via::interpreter});
    if (!runtime_.is_assumed) by_file_[runtime_.file->status.id] = interpreter;
    name_first_objects();

    std::vector<ObjectId> first{main_program};
    for (const std::string& name : preloads()) {
        const MaybeObject found = process_.requests[ask(name, main_program, Purpose::preload)].object;
        if (found != no_object && found != interpreter) add_once(first, found.value());
    }
    finish({.members = breadth_first(first)}, {.global = true});

    for (const Open& open : launch_.opens) {
        const MaybeObject caller =
            open.caller.empty() ? no_object : loaded_from(files_.status(open.caller).or_empty().id);
        Stage stage{.request = ask(open.library, caller.value_or(main_program), Purpose::open)};
        if (const MaybeObject found = process_.requests[stage.request.value()].object; found != no_object)
            stage.members = breadth_first({found.value()});
        finish(std::move(stage), open);
        if (options.after_each_open) options.after_each_open(process_);
    }
}

RequestId ElfLoader::ask(std::string_view name, ObjectId requester, Purpose purpose) {
    const auto id = static_cast<RequestId>(process_.requests.size());
    Request& request = process_.requests.emplace_back(std::string(name), requester, purpose, process_.stages.size());
    find(request);
    note_answer(process_, id);
    return id;
}

void ElfLoader::ask_for_needs(ObjectId id) {
    Object& object = process_.objects[id];
    object.needs.reserve(object.elf().needs().size());
    if (object.path.empty())
        for (const std::string& name : stand_in_needs()) object.needs.push_back(ask(name, id, Purpose::stand_in));
    for (const ElfNeed& need : object.elf().needs()) {
        if (need.tag != Tag::needed && !knows_filters()) continue;
        object.needs.push_back(ask(need.name, id, need.tag == Tag::auxiliary ? Purpose::auxiliary : Purpose::needed));
        if (need.tag != Tag::needed) mark(is_filtee_, object.needs.back());
    }
}

// Whoever asks for a name first decides the file for everybody, so the order of asking matters.
std::vector<ObjectId> ElfLoader::breadth_first(const std::vector<ObjectId>& first) {
    std::pmr::list<ObjectId> order(first.begin(), first.end(), &arena_);
    std::vector<bool> listed;
    std::vector<bool> done;
    for (const ObjectId id : order) mark(listed, id);

    for (auto at = order.begin(); at != order.end();) {
        const ObjectId id = *at;
        if (!mark(done, id)) {
            ++at;
            continue;
        }
        if (mark(asked_, id)) ask_for_needs(id);
        const auto filter = at;
        for (const RequestId need : process_[id].needs) {
            if (process_.requests[need].object == no_object) continue;
            const ObjectId found = process_.requests[need].object.value();
            if (mark(listed, found)) order.push_back(found);
            if (need >= is_filtee_.size() || !is_filtee_[need]) continue;
            // A filtee goes just before its filter, unless it is earlier still, and is the next to be visited.
            if (const auto later = std::find(std::next(filter), order.end(), found); later != order.end()) {
                order.splice(filter, order, later);
                if (at == filter) at = later;
            }
        }
    }
    return {order.begin(), order.end()};
}

void ElfLoader::finish(Stage stage, const Open& how) {
    stage.scope = global_scope_;
    stage.scope.reserve(stage.scope.size() + stage.members.size());
    std::vector<ObjectId> fresh;
    fresh.reserve(stage.members.size());
    for (const ObjectId id : stage.members) {
        if (!contains(global_scope_, id)) stage.scope.push_back(id);
        if (mark(linked_, id)) fresh.push_back(id);
    }
    if (how.global) global_scope_ = stage.scope;
    if (how.deep && runtime_.libc == Libc::glibc) {
        std::erase_if(stage.scope, [&](ObjectId id) { return contains(stage.members, id); });
        stage.scope.insert(stage.scope.begin(), stage.members.begin(), stage.members.end());
    }
    if (!options_->only_finds_files) link(stage, fresh);
    process_.stages.push_back(std::move(stage));
}

void ElfLoader::accept(Request& request, Attempt attempt, const FilePointer& file) {
    request.object = loaded_from(file->status.id);
    if (request.object == no_object) {
        request.object = static_cast<ObjectId>(process_.objects.size());
        by_file_[file->status.id] = request.object.value();
        std::string path = files_.absolute(attempt.path);
        std::string origin = directory_of(path);
        process_.objects.push_back({.path = std::move(path),
                                    .origin = std::move(origin),
                                    .file = file,
                                    .binary = elf_of(*file),
                                    .via = attempt.via,
                                    .stage = request.stage});
    }
    attempt.outcome = Outcome::taken;
    request.attempts.push_back(std::move(attempt));
}

void ElfLoader::refuse(Request& request, Attempt attempt, Refusal refusal) {
    refusal.path = files_.absolute(attempt.path);
    refusal.request = static_cast<RequestId>(process_.requests.size() - 1);
    process_.refusals.push_back(std::move(refusal));
    attempt.outcome = Outcome::refused;
    request.attempts.push_back(std::move(attempt));
}

void ElfLoader::refuse_loaded(ObjectId id, Refusal refusal) {
    refusal.path = process_[id].path;
    process_.refusals.push_back(std::move(refusal));
}

std::optional<Refusal> ElfLoader::or_bad_relocations(std::optional<Refusal> refusal, const FilePointer& file) const {
    if (refusal) return refusal;
    if (!options_->instead_of_relocations) return relocation_refusal(*elf_of(*file));
    options_->instead_of_relocations(file);
    return std::nullopt;
}

MaybeObject ElfLoader::loaded_as(std::string_view name) const {
    const auto found = by_name_.find(name);
    return found == by_name_.end() ? no_object : found->second;
}

MaybeObject ElfLoader::loaded_from(const FileId& id) const {
    const auto found = by_file_.find(id);
    return found == by_file_.end() ? no_object : found->second;
}

void ElfLoader::add_name(std::string_view name, ObjectId id) {
    if (!name.empty()) by_name_.try_emplace(name, id);
}

std::string_view ElfLoader::variable(std::string_view name) const { return value_of(*launch_.environment, name); }

}  // namespace libdoctor
