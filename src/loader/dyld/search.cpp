
#include <fmt/format.h>

#include "loader/dyld/candidate.h"
#include "loader/dyld/dyld.h"
#include "support/paths.h"
#include "support/text.h"
#include "system/machine.h"

namespace libdoctor {
namespace {

constexpr std::string_view rpath_token = "@rpath/";

bool starts_with_token(std::string_view path, std::string_view token) {
    return path.starts_with(token) && (path.size() == token.size() || path[token.size()] == '/');
}

/// The path as a volume that ignores case would find it. Empty if there is none.
std::string spelling_on_disk(const FileTree& files, const std::string& path) {
    std::string found = "/";
    for (const std::string_view part : split_words(path, "/")) {
        std::string next = join_path(found, part);
        if (!files.link_status(next)) {
            const std::vector<DirectoryEntry> entries = files.list(found).or_empty();
            const auto same = std::ranges::find_if(entries, [&](const DirectoryEntry& entry) {
                return entry.name.size() == part.size() && lowercase(entry.name) == lowercase(part);
            });
            if (same == entries.end()) return {};
            next = join_path(found, same->name);
        }
        found = std::move(next);
    }
    return found;
}

}  // namespace

bool Dyld::search(Request& request) {
    if (try_places(request)) return true;
    // A link to the file or its folder may lead to one of macOS's libraries, which has no file.
    if (request.name.starts_with('@')) return false;
    const std::string folder = directory_of(files_.absolute(request.name));
    const std::string link = files_.read_link(request.name).or_empty();
    const std::string real_folder = join_path(directory_of(folder), files_.read_link(folder).or_empty());
    const std::string path =
        normalize(link.empty() ? join_path(real_folder, base_name(request.name)) : join_path(folder, link));
    return (!link.empty() || files_.read_link(folder)) && launch_.platform().is_system_path(path) &&
           try_path(request, {.path = path});
}

bool Dyld::try_places(Request& request) {
    const std::string& name = request.name;
    const bool is_open = request.purpose == Purpose::open;
    const std::string known_as = is_open && !has_slash(name) ? std::string(rpath_token) + name : name;
    if (const auto loaded = by_name_.find(known_as);
        loaded != by_name_.end() && (is_absolute(known_as) || known_as.starts_with(rpath_token))) {
        request.object = loaded->second;
        return true;
    }

    const std::string_view tail = searched_tail(name);
    const bool is_framework = has_slash(tail);
    if (try_variable(request, is_framework ? "DYLD_FRAMEWORK_PATH" : "DYLD_LIBRARY_PATH", Via::dyld_path, tail))
        return true;
    if (const auto newer = overrides_.find(name); newer != overrides_.end())
        return try_path(request, {.path = newer->second, .via = Via::dyld_path, .entry = directory_of(newer->second)});
    if (try_name(request, name)) return true;
    if (is_open && !is_absolute(name) && !name.starts_with('@') &&
        (try_rpaths(request, name) || try_path(request, {.path = "/usr/lib/" + name, .via = Via::default_directory})))
        return true;
    if (is_open && has_slash(name) && !is_framework) return false;

    const std::string_view fallback = is_framework ? "DYLD_FALLBACK_FRAMEWORK_PATH" : "DYLD_FALLBACK_LIBRARY_PATH";
    if (!list_in(fallback).empty() && !process_.secure)
        return try_variable(request, fallback, Via::dyld_fallback, tail);
    const uint32_t sdk = image(request.requester).layout().sdk;
    if (sdk == 0 || sdk >= apple_version(14)) return false;
    const auto try_default = [&](std::string_view directory) {
        return try_path(request, {.path = join_path(directory, tail), .via = Via::default_directory});
    };
    return (!process_.secure && try_default(is_framework ? "/Library/Frameworks" : "/usr/local/lib")) ||
           try_default(is_framework ? "/System/Library/Frameworks" : "/usr/lib");
}

// A library in one of these folders takes the place of the one at its install name, if its version is higher.
void Dyld::find_versioned_overrides() {
    const auto layout_at = [&](const std::string& path) -> const MachoLayout* {
        const FilePointer file = store_.open(files_, path).or_empty();
        const MachoFile* slice = file ? slice_for(*file, launch_.architecture) : nullptr;
        return slice == nullptr || slice->soname().empty() ? nullptr : &slice->layout();
    };
    for (const auto& [variable, pattern] :
         {std::pair("DYLD_VERSIONED_LIBRARY_PATH", "*"), {"DYLD_VERSIONED_FRAMEWORK_PATH", "*.framework/*"}}) {
        const std::string list = list_in(variable);
        for (const std::string_view entry : split_words(list, ":")) {
            for (const std::string& path :
                 files_.glob(join_path(files_.absolute(expand(entry, main_program).value_or("/dev/null")), pattern))) {
                const MachoLayout* found = layout_at(path);
                if (found == nullptr) continue;
                const std::string name(found->install_name);
                const MachoLayout* rival = layout_at(overrides_.contains(name) ? overrides_[name] : name);
                if (rival == nullptr ? !launch_.platform().is_system_path(name)
                                     : found->current_version > rival->current_version)
                    overrides_[name] = path;
            }
        }
    }
}

std::string Dyld::list_in(std::string_view variable) const {
    std::string list(value_of(*launch_.environment, variable));
    for (const std::string_view setting : image(main_program).layout().environment)
        if (setting.starts_with(fmt::format("{}=", variable)))
            list.append(":").append(setting.substr(variable.size() + 1));
    return list;
}

bool Dyld::try_variable(Request& request, std::string_view variable, Via via, std::string_view tail) {
    const std::string list = list_in(variable);
    return std::ranges::any_of(split_words(list, ":"), [&](std::string_view entry) {
        return try_path(request,
                        {join_path(expand(entry, main_program).value_or(std::string(entry)), tail), via, no_object,
                         std::string(entry), process_.secure ? Outcome::ignored_for_privilege : Outcome::unopened});
    });
}

/// Nothing where the path depends on a program that is not known.
std::optional<std::string> Dyld::expand(std::string_view path, ObjectId owner) const {
    for (const auto& [token, id] : {std::pair("@loader_path", owner), std::pair("@executable_path", main_program)}) {
        if (!starts_with_token(path, token)) continue;
        if (process_[id].origin.empty()) return std::nullopt;
        return process_[id].origin + std::string(path.substr(std::string_view(token).size()));
    }
    return std::string(path);
}

bool Dyld::try_name(Request& request, const std::string& name) {
    if (request.purpose == Purpose::insert && !name.starts_with("@executable_path"))
        return try_path(request, {.path = name});
    if (name.starts_with(rpath_token)) return try_rpaths(request, std::string_view(name).substr(rpath_token.size()));
    const std::optional<std::string> path = expand(name, request.requester);
    Attempt attempt{.path = path.value_or(name), .outcome = path ? Outcome::unopened : Outcome::ignored_for_token};
    if ((ignores_own_location_ && name.starts_with("@executable_path")) ||
        (process_.secure && !is_absolute(attempt.path)))
        attempt.outcome = Outcome::ignored_for_privilege;
    return try_path(request, std::move(attempt));
}

bool Dyld::try_rpaths(Request& request, std::string_view rest) {
    // For dlopen the chain is the caller and the program, without the caller's own ancestors.
    std::vector<ObjectId> chain;
    for (MaybeObject link = request.requester; link != no_object; link = reached_from_.at(link.value())) {
        const ObjectId id = chain.emplace_back(link.value());
        const bool is_caller =
            request.purpose == Purpose::open || (chain.size() > 1 && process_[id].stage < request.stage);
        if (is_caller) break;
    }
    add_once(chain, main_program);

    for (const ObjectId owner : chain) {
        for (const std::string_view entry : image(owner).layout().rpaths) {
            const std::optional<std::string> directory = expand(entry, owner);
            Attempt attempt{join_path(directory.value_or(std::string(entry)), rest), Via::lc_rpath, owner,
                            std::string(entry), directory ? Outcome::unopened : Outcome::ignored_for_token};
            const bool is_programs_place =
                entry.starts_with("@executable_path") || (owner == main_program && entry.starts_with('@'));
            if ((ignores_own_location_ && is_programs_place) || (process_.secure && !is_absolute(attempt.path)))
                attempt.outcome = Outcome::ignored_for_privilege;
            if (try_path(request, std::move(attempt))) return true;
        }
    }
    return false;
}

bool Dyld::try_path(Request& request, Attempt attempt) {
    if (attempt.outcome != Outcome::unopened) {
        request.attempts.push_back(std::move(attempt));
        return false;
    }
    const std::string suffixes = process_.secure ? "" : list_in("DYLD_IMAGE_SUFFIX");
    for (const std::string_view suffix : split_words(suffixes, ":")) {
        Attempt twin = attempt;
        const size_t dot = base_name(twin.path).rfind('.');
        twin.path.insert(dot == std::string_view::npos ? twin.path.size() : twin.path.rfind('.'), suffix);
        if (files_.is_file(twin.path) && try_file(request, std::move(twin))) return true;
    }
    if (const auto loaded = by_name_.find(attempt.path); loaded != by_name_.end()) {
        request.object = loaded->second;
        return true;
    }
    return try_file(request, std::move(attempt));
}

std::optional<Refusal> Dyld::refusal_of(const OpenedFile& file, const Request& request, const Attempt& attempt) const {
    const MachoFile* slice = slice_for(file, launch_.architecture);
    if (slice == nullptr) return unreadable_macho(file);
    if (slice->is_system()) {
        if (platform_ != macos_platform || !attempt.path.starts_with("/System/iOSSupport/")) return std::nullopt;
        return Refusal{Flaw::other_system, "incompatible platform", "Mac Catalyst, not for macOS"};
    }
    if (auto refusal = dyld_refusal(*slice, platform_, request.purpose != Purpose::open)) return refusal;
    return launch_.platform().is_system_path(attempt.path) ? std::nullopt : team_refusal(*slice, image(main_program));
}

bool Dyld::try_file(Request& request, Attempt attempt) {
    const Architecture& architecture = launch_.architecture;
    if (!launch_.platform().is_system_path(attempt.path) && !files_.link_status(attempt.path)) {
        const std::string spelled = spelling_on_disk(files_, files_.absolute(attempt.path));
        attempt.differs_in_case = !spelled.empty();
        if (attempt.differs_in_case) attempt.path = spelled;
    }
    const std::string path = files_.absolute(attempt.path);
    // This machine's /usr/lib has nothing to do with a Mac's.
    const bool is_system = launch_.platform().is_system_path(attempt.path) &&
                           (attempt.via != Via::path || request.purpose != Purpose::open || !files_.is_file(path)) &&
                           !attempt.entry.starts_with('@') &&
                           !matches_any(request.name, "@loader_path* @executable_path*");
    Result<FilePointer> file = is_system && !launch_.in_root ? Failure{Errno::no_entry} : store_.open(files_, path);
    if (!file && is_system)
        if (FilePointer stub = system_.find(launch_.sdk, path, architecture, attempt.via == Via::path))
            file = std::move(stub);

    const MachoFile* slice = file ? slice_for(**file, architecture) : nullptr;
    std::optional<Refusal> refusal = file ? refusal_of(**file, request, attempt) : std::nullopt;
    attempt.error = file.error();
    if (refusal) {
        attempt.outcome = Outcome::refused;
        refusal->path = path;
        if (!first_refusal_) first_refusal_ = std::move(refusal);
    } else if (slice != nullptr) {
        const auto loaded = by_file_.find((*file)->status.id);
        request.object = loaded != by_file_.end()
                             ? loaded->second
                             : add_object(path, *file, *slice, slice->is_system() ? Via::shared_cache : attempt.via);
        attempt.outcome = Outcome::taken;
    } else if (file) {
        attempt.outcome = Outcome::wrong_architecture;
    }
    request.attempts.push_back(std::move(attempt));
    return request.object != no_object;
}

}  // namespace libdoctor
