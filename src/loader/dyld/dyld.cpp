#include "loader/dyld/dyld.h"

#include <ranges>
#include <set>

#include "loader/dyld/candidate.h"
#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {

void Dyld::run() {
    process_.runtime = std::make_shared<const Runtime>(Runtime{.architecture = launch_.architecture});
    if (!start_program()) return;

    if (!process_.secure) find_versioned_overrides();
    std::vector<ObjectId> first{main_program};
    const std::string inserted = process_.secure ? "" : list_in("DYLD_INSERT_LIBRARIES");
    for (const std::string_view name : split_words(inserted, ":"))
        if (const MaybeObject found = process_.requests[ask(name, main_program, Purpose::insert)].object;
            found != no_object)
            add_once(first, found.value());
    inserted_.assign(first.begin() + 1, first.end());
    finish({.members = load_depth_first(first)});

    for (const Open& open : launch_.opens) {
        const auto caller =
            open.caller.empty() ? by_file_.end() : by_file_.find(files_.status(open.caller).or_empty().id);
        const size_t loaded_before = process_.objects.size();
        Stage stage{.request =
                        ask(open.library, caller == by_file_.end() ? main_program : caller->second, Purpose::open)};
        const MaybeObject found = process_.requests[stage.request.value()].object;
        if (found != no_object) stage.members = load_depth_first({found.value()});
        if (open.global) std::erase(hidden_, found);
        // RTLD_LOCAL hides the opened image alone, and does so even from the libraries that it brings.
        if (!open.global && found != no_object && found.value() >= loaded_before) hidden_.push_back(found.value());
        finish(std::move(stage));
    }
}

bool Dyld::start_program() {
    const Architecture& architecture = launch_.architecture;
    if (launch_.program.empty()) {
        const auto file = std::make_shared<OpenedFile>();
        file->format = BinaryFormat::mach_o;
        file->binaries.push_back(std::make_unique<const MachoFile>(
            MachoLayout{.architecture = architecture, .type = MachoType::program, .sdk = apple_version(14)}));
        process_.objects.push_back({.file = file, .binary = file->binaries[0].get()});
        return true;
    }
    const std::string path = files_.absolute(launch_.program);
    const FilePointer file = store_.open(files_, path).or_empty();
    std::optional<Refusal> refusal = file ? unreadable_macho(*file) : Refusal{Flaw::not_a_file};
    const MachoFile* slice = refusal ? nullptr : slice_for(*file, architecture);
    if (!refusal && slice == nullptr) refusal = {Flaw::wrong_architecture, "Bad CPU type in executable"};
    if (slice != nullptr) {
        if (!slice->layout().platforms.empty()) platform_ = slice->layout().platforms[0];
        refusal = dyld_refusal(*slice, platform_, false);
    }
    if (refusal) {
        refusal->path = path;
        process_.refusals.push_back(std::move(*refusal));
        process_.start = Start::refused;
        return false;
    }
    process_.objects[add_object(path, file, *slice, Via::path)].name = base_name(path);
    ignores_own_location_ = slice->layout().is_restricted || file->status.has_set_id_bit();
    process_.secure = ignores_own_location_ || slice->signature().ignores_environment ||
                      matches_any(path, "/bin/* /sbin/* /usr/bin/* /usr/sbin/* /System/*");
    return true;
}

ObjectId Dyld::add_object(const std::string& path, const FilePointer& file, const MachoFile& slice, Via via) {
    const auto id = static_cast<ObjectId>(process_.objects.size());
    const std::string real = slice.is_system() ? path : files_.resolved(path);
    process_.objects.push_back({.path = path,
                                .origin = directory_of(real),
                                .file = file,
                                .binary = &slice,
                                .via = via,
                                .stage = process_.stages.size(),
                                .is_lazy = true});
    by_file_[file->status.id] = id;
    by_name_.try_emplace(real, id);
    if (!slice.soname().empty()) by_name_.try_emplace(std::string(slice.soname()), id);
    // dyld does not look at the pages. The kernel does when they are first touched, and kills the process.
    if (slice.architecture().cpu == Cpu::aarch64 && slice.signature().state == MachoSignature::State::stale)
        process_.refusals.push_back({.flaw = Flaw::stale_signature, .path = path});
    if (slice.architecture().cpu == Cpu::aarch64 && slice.signature().state == MachoSignature::State::unchecked)
        process_.has_unchecked_signatures = true;
    return id;
}

RequestId Dyld::ask(std::string_view name, ObjectId requester, Purpose purpose) {
    const auto id = static_cast<RequestId>(process_.requests.size());
    Request& request = process_.requests.emplace_back(std::string(name), requester, purpose, process_.stages.size());
    first_refusal_.reset();
    if (!search(request) && first_refusal_) {
        first_refusal_->request = id;
        process_.refusals.push_back(std::move(*first_refusal_));
    }
    note_answer(process_, id);
    return id;
}

void Dyld::ask_for_needs(ObjectId id) {
    const MachoLayout& layout = image(id).layout();
    std::vector<RequestId>& needs = process_.objects[id].needs;
    for (const MachoNeed& need : layout.needs) {
        const bool is_optional = (need.weak && !need.reexport) || image(id).is_system();
        needs.push_back(ask(need.name, id, is_optional ? Purpose::auxiliary : Purpose::needed));
    }
    if (needs.empty() && !image(id).is_system())
        needs.push_back(ask("/usr/lib/libSystem.B.dylib", id, Purpose::stand_in));
}

// An image loads all its own needs, and then goes into each in turn. The way down decides whose rpaths are inherited.
std::vector<ObjectId> Dyld::load_depth_first(std::vector<ObjectId> members) {
    std::set<ObjectId> listed(members.begin(), members.end());
    std::set<ObjectId> entered;
    std::vector<std::pair<ObjectId, MaybeObject>> pending;  // Each with the image that leads to it.
    for (const ObjectId id : std::views::reverse(members))
        pending.emplace_back(
            id, id == main_program ? no_object : process_.requests[process_[id].request.value()].requester);
    while (!pending.empty()) {
        const auto [id, above] = pending.back();
        pending.pop_back();
        if (!entered.insert(id).second) continue;
        if (reached_from_.try_emplace(id, above).second) ask_for_needs(id);
        const std::vector<ObjectId> libraries = direct_dependencies(process_, id);
        for (const ObjectId library : libraries)
            if (listed.insert(library).second) members.push_back(library);
        for (const ObjectId library : std::views::reverse(libraries)) pending.emplace_back(library, id);
    }
    return members;
}

void Dyld::finish(Stage stage) {
    stage.scope = inserted_;
    for (ObjectId id = 0; id < process_.objects.size(); ++id)
        if (!contains(inserted_, id) && (!contains(hidden_, id) || contains(stage.members, id)))
            stage.scope.push_back(id);
    for (const ObjectId id : stage.members) {
        if (process_[id].stage != process_.stages.size()) continue;
        std::vector<ObjectId> visible = stage.scope;
        std::erase_if(visible, [&](ObjectId other) { return other != id && contains(hidden_, other); });
        bind(id, visible);
    }
    process_.stages.push_back(std::move(stage));
}

}  // namespace libdoctor
