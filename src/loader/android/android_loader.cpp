#include "loader/android/android_loader.h"

#include "format/assumed_file.h"
#include "format/elf/elf_file.h"
#include "loader/android/api_levels.h"
#include "support/paths.h"
#include "support/text.h"

namespace libdoctor {
namespace {

class AppLoading {
public:
    AppLoading(FileStore& store, const Launch& launch, Process& process)
        : store_(store), launch_(launch), process_(process) {}

    void run() {
        process_.runtime = std::make_shared<const Runtime>(Runtime{.architecture = launch_.architecture});
        add_object("", assumed_file("", launch_.architecture), Via::path);
        process_.stages.push_back({.members = {main_program}});
        for (const Open& open : launch_.opens) {
            folder_ = directory_of(launch_.files->absolute(open.library));
            const auto first = static_cast<ObjectId>(process_.objects.size());
            Stage stage{.request = ask(open.library, main_program, Purpose::open)};
            for (ObjectId id = first; id < process_.objects.size(); ++id) {
                for (const std::string_view name : process_[id].binary->needed_names()) {
                    const RequestId need = ask(name, id, Purpose::needed);
                    process_.objects[id].needs.push_back(need);
                }
            }
            if (const MaybeObject top = process_.requests[stage.request.value()].object; top != no_object)
                stage.scope = stage.members = closure_of(process_, top.value());
            for (ObjectId id = first; id < process_.objects.size(); ++id) bind(id, stage.scope);
            process_.stages.push_back(std::move(stage));
        }
    }

private:
    ObjectId add_object(const std::string& path, const FilePointer& file, Via via) {
        const auto id = static_cast<ObjectId>(process_.objects.size());
        process_.objects.push_back({.path = path,
                                    .origin = directory_of(path),
                                    .file = file,
                                    .binary = file->any_binary(),
                                    .via = via,
                                    .stage = process_.stages.size()});
        by_name_.try_emplace(std::string(base_name(path)), id);
        by_name_.try_emplace(std::string(file->any_binary()->soname()), id);
        return id;
    }

    RequestId ask(std::string_view name, ObjectId requester, Purpose purpose) {
        const auto id = static_cast<RequestId>(process_.requests.size());
        Request& request =
            process_.requests.emplace_back(std::string(name), requester, purpose, process_.stages.size());
        const bool is_old_app = launch_.app.target_level != 0 && launch_.app.target_level < 24;
        // Before target level 23, only the last part of a path counts.
        const std::string wanted(launch_.app.target_level != 0 && launch_.app.target_level < 23 ? base_name(name)
                                                                                                : name);
        if (purpose == Purpose::open)
            try_file(id, launch_.files->absolute(name), Via::path);
        else if (const auto loaded = by_name_.find(wanted); loaded != by_name_.end())
            request.object = loaded->second;
        else if (!has_slash(wanted) && !try_file(id, join_path(folder_, wanted), Via::own_folder) &&
                 (level_of_library(wanted) != 0 || (is_old_app && is_private_to_android(wanted))))
            request.object = add_object(wanted, assumed_file(wanted, launch_.architecture), Via::shared_cache);
        note_answer(process_, id);
        return id;
    }

    /// Returns whether there is such a file.
    bool try_file(RequestId id, const std::string& path, Via via) {
        Request& request = process_.requests[id];
        const Result<FilePointer> opened = store_.open(*launch_.files, path);
        Attempt& attempt = request.attempts.emplace_back(Attempt{.path = path, .via = via, .error = opened.error()});
        if (!opened) return false;
        const OpenedFile& file = **opened;
        attempt.outcome = elf_of(file) != nullptr && file.binary_for(launch_.architecture) != nullptr
                              ? Outcome::taken
                              : Outcome::refused;
        Flaw flaw = file.format == BinaryFormat::elf ? Flaw::wrong_architecture : Flaw::wrong_format;
        if (file.format == BinaryFormat::elf && elf_of(file) == nullptr)
            flaw = file.truncated ? Flaw::truncated : Flaw::corrupt;
        if (attempt.outcome == Outcome::taken)
            request.object = add_object(path, *opened, via);
        else
            process_.refusals.push_back({.flaw = flaw, .detail = file.damage, .path = path, .request = id});
        return true;
    }

    /// The system's symbols cannot be seen, so it gets what no library of the app defines, unless it cannot have that.
    void bind(ObjectId id, const std::vector<ObjectId>& scope) {
        const Binary& binary = *process_[id].binary;
        std::vector<Binding> bindings;
        for (const Reference& reference : binary.references()) {
            const auto has_it = [&](ObjectId other) { return process_[other].binary->has_export(reference.name); };
            const auto may_have_it = [&](ObjectId other) {
                return process_[other].binary->is_opaque() && may_be_in(process_[other].path, binary, reference);
            };
            auto provider = std::ranges::find_if(scope, has_it);
            if (provider == scope.end()) provider = std::ranges::find_if(scope, may_have_it);
            bindings.push_back({provider == scope.end() ? no_object : MaybeObject(*provider)});
        }
        process_.objects[id].bindings = Bindings(std::move(bindings));
    }

    static bool may_be_in(std::string_view library, const Binary& user, const Reference& reference) {
        const std::string_view name = reference.name.text();
        if (!user.library_of(reference).empty()) return user.library_of(reference) == library;
        // The public libraries have a C interface. libstdc++ adds little more than new and delete.
        if (name.starts_with("_Z"))
            return library == "libstdc++.so" ? !has_part(name, "__ndk1")
                                             : level_of_library(library) == 0 || library == "libRS.so";
        // The compiler's runtime comes with libc++_shared.so.
        return name != "__emutls_get_address" && !matches_any(name, "__cxa_throw __cxa_*_catch __gxx_personality_v0");
    }

    FileStore& store_;
    const Launch& launch_;
    Process& process_;
    std::string folder_;
    std::map<std::string, ObjectId> by_name_;
};

}  // namespace

void AndroidLoader::load(const Launch& launch, const LoadOptions& /*options*/, Process& process) {
    AppLoading(store_, launch, process).run();
}

}  // namespace libdoctor
