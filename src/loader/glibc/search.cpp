

#include "format/elf/elf_file.h"
#include "loader/glibc/candidate.h"
#include "loader/glibc/glibc_loader.h"
#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {

GlibcLoader::GlibcLoader(const Launch& launch, const Machine& machine, FileStore& store, GlibcMemo& memo,
                         Process& process)
    : ElfLoader(launch, store, process),
      hwcaps_(*memo.hwcaps.get(GlibcHwcaps::key_of(runtime_, tunables()),
                               [&] { return std::make_unique<GlibcHwcaps>(runtime_, machine, tunables()); })),
      paths_(process, hwcaps_.platform()),
      lookup_(process, memo.offers, memo.choices, arena_,
              !process.secure && launch.environment->contains("LD_DYNAMIC_WEAK")),
      static_tls_(runtime_, machine, tunables()),
      kernel_(variable("LD_ASSUME_KERNEL").empty() ? std::string_view(machine.kernel) : variable("LD_ASSUME_KERNEL")),
      library_path_(paths_.places(variable("LD_LIBRARY_PATH"), Via::library_path, main_program)) {
    for (const std::string& directory : runtime_.default_directories) default_places_.push_back({directory});
}

std::vector<std::string> GlibcLoader::preloads() const {
    std::vector<std::string> names;
    for (const std::string_view name : split_words(variable("LD_PRELOAD"), " :"))
        if (!process_.secure || !has_slash(name)) names.emplace_back(name);
    append(names, runtime_.system_preloads);
    return names;
}

std::vector<std::string> GlibcLoader::stand_in_needs() const {
    if (!runtime_.features.has_dlopen_in_libc) return {"libdl.so.2", "libc.so.6"};
    return {"libc.so.6"};
}

void GlibcLoader::name_first_objects() {
    add_name(process_[main_program].binary->soname(), main_program);
    if (runtime_.is_assumed) return;
    add_name(runtime_.interpreter, interpreter);
    add_name(elf_of(*runtime_.file)->soname(), interpreter);
    names_asked_for_.emplace(elf_of(*runtime_.file)->soname());
}

void GlibcLoader::find(Request& request) {
    const bool is_dependency = request.purpose == Purpose::needed || request.purpose == Purpose::auxiliary;
    const std::string* name = &request.name;
    if (contains(request.name, '$') && (is_dependency || has_slash(request.name))) {
        Expansion expanded = paths_.expand(request.name, request.requester);
        if (is_dependency && expanded.had_token && process_.secure)
            return refuse(request, {.path = process_[request.requester].path},
                          {Flaw::token_in_privileged_program, "DST not allowed in SUID/SGID programs", request.name});
        if (expanded.ignored) return request.attempts.push_back({.path = expanded.text, .outcome = *expanded.ignored});
        name = &expanded_names_.emplace_front(std::move(expanded.text));
    }

    // An empty name is the program's own.
    request.object = name->empty() ? main_program : loaded_as(*name);
    if (request.object == no_object) search(request, *name);
    if (request.object == no_object) return;
    names_asked_for_.insert(*name);
    if (request.attempts.empty()) return;
    const ObjectId found = request.object.value();
    for (const std::string_view each :
         {std::string_view(*name), {request.attempts.back().path}, process_[found].binary->soname()})
        add_name(each, found);
}

bool GlibcLoader::search(Request& request, const std::string& name) {
    if (has_slash(name)) return try_file(request, {.path = name});

    const ElfFile& requester = process_[request.requester].elf();
    const bool has_runpath = requester.runpath().has_value();
    if (!has_runpath && try_rpaths(request, name)) return true;
    if (try_places(request, name, library_path_)) return true;
    if (has_runpath && try_places(request, name, own_places(request.requester))) return true;
    if (try_cache(request, name)) return true;
    if (!requester.flags().no_default_directories) return try_places(request, name, default_places_);

    for (const Place& place : default_places_)
        request.attempts.push_back(
            {.path = join_path(place.directory, name), .via = place.via, .outcome = Outcome::ignored_for_flag});
    return false;
}

// An object with a RUNPATH has no RPATH, but the chain goes on above it. An opened library has no parent, so the
// program's turn may come without the chain having led there.
bool GlibcLoader::try_rpaths(Request& request, const std::string& name) {
    const auto try_rpath_of = [&](ObjectId id) {
        return !process_[id].elf().runpath() && try_places(request, name, own_places(id));
    };
    for (MaybeObject id = request.requester; id != no_object && id != main_program; id = process_[id.value()].parent)
        if (try_rpath_of(id.value())) return true;
    return try_rpath_of(main_program);
}

bool GlibcLoader::try_places(Request& request, const std::string& name, const std::vector<Place>& places) {
    for (const Place& place : places) {
        const auto attempt_in = [&](const std::string& directory) {
            return Attempt{join_path(directory, name), place.via, place.owner, place.entry};
        };
        if (place.ignored) {
            request.attempts.push_back(attempt_in(place.directory));
            request.attempts.back().outcome = *place.ignored;
            continue;
        }
        const Directory& directory = look_into(place.directory);
        for (const std::string& variant : directory.variants)
            if (try_file(request, attempt_in(variant))) return true;
        if (try_file(request, attempt_in(place.directory))) return true;

        // Any error but "not there" and "not allowed" makes glibc give up on the rest of this list.
        const Errno error = request.attempts.back().error;
        const bool is_usual = error == Errno::none || error == Errno::no_entry || error == Errno::access_denied ||
                              (error == Errno::not_directory && runtime_.features.passes_non_directories);
        if (!is_usual && (directory.exists || !is_absolute(place.directory))) return false;
    }
    return false;
}

// The cache offers one file. If that is gone, its other entries for the name are not tried.
bool GlibcLoader::try_cache(Request& request, const std::string& name) {
    if (process_.secure && request.purpose == Purpose::preload) return false;
    const CacheEntry* entry = hwcaps_.choose(runtime_.cache.entries_named(name));
    if (entry == nullptr) {
        request.attempts.push_back({.via = Via::cache, .error = Errno::no_entry});
        return false;
    }
    Attempt attempt{.path = std::string(entry->path), .via = Via::cache};
    if (!process_[request.requester].elf().flags().no_default_directories ||
        !paths_.is_under_default_directory(entry->path))
        return try_file(request, std::move(attempt));
    attempt.outcome = Outcome::ignored_for_flag;
    request.attempts.push_back(std::move(attempt));
    return false;
}

bool GlibcLoader::try_file(Request& request, Attempt attempt) {
    const auto opened = store_.open(files_, attempt.path);
    const FilePointer file = opened ? *opened : nullptr;
    const bool needs_setuid_bit = process_.secure && request.purpose == Purpose::preload && attempt.via != Via::path;
    if (!opened || file->status.type == FileType::socket) {
        attempt.error = opened ? Errno::no_address : opened.error();
    } else if (glibc_passes_over(*file, runtime_)) {
        attempt.outcome = Outcome::wrong_architecture;
    } else if (!runtime_.features.ignores_abi_note && is_for_other_kernel(*file, kernel_)) {
        attempt.outcome = Outcome::wrong_kernel;
    } else if (needs_setuid_bit && !file->status.is_setuid()) {
        attempt.outcome = Outcome::ignored_for_privilege;
    } else {
        if (auto refusal = or_bad_relocations(glibc_refusal(*file, runtime_, files_.mount_flags(attempt.path)), file))
            refuse(request, std::move(attempt), std::move(*refusal));
        else
            accept(request, std::move(attempt), file);
        return true;
    }
    request.attempts.push_back(std::move(attempt));
    return false;
}

const std::vector<Place>& GlibcLoader::own_places(ObjectId id) {
    const auto [entry, is_new] = own_places_.try_emplace(id);
    const ElfFile& file = process_[id].elf();
    if (is_new) entry->second = paths_.places(file.search_path(), file.runpath() ? Via::runpath : Via::rpath, id);
    return entry->second;
}

const GlibcLoader::Directory& GlibcLoader::look_into(const std::string& directory) {
    const auto [entry, is_new] = directories_.try_emplace(directory);
    Directory& found = entry->second;
    if (!is_new) return found;
    found.exists = files_.is_directory(directory);
    if (!found.exists) return found;

    std::string_view absent_top;  // Neighbours in the list share a first component, which settles them all.
    for (const std::string& subdirectory : hwcaps_.subdirectories()) {
        const std::string_view top = std::string_view(subdirectory).substr(0, subdirectory.find('/'));
        if (top == absent_top) continue;
        if (!files_.is_directory(join_path(directory, top)))
            absent_top = top;
        else if (std::string path = join_path(directory, subdirectory); files_.is_directory(path))
            found.variants.push_back(std::move(path));
    }
    return found;
}

}  // namespace libdoctor
