#include "loader/windows/windows_loader.h"

#include "format/assumed_file.h"
#include "format/pe/pe_file.h"
#include "format/xml.h"
#include "loader/windows/system_dlls.h"
#include "support/paths.h"
#include "support/text.h"
#include "system/any_case.h"

namespace libdoctor {
namespace {

std::optional<Refusal> unreadable_pe(const FilePointer& file) {
    if (!file || file->status.type != FileType::regular) return Refusal{Flaw::not_a_file};
    if (pe_of(*file) != nullptr) return std::nullopt;
    if (file->format != BinaryFormat::pe) return Refusal{Flaw::wrong_format};
    return Refusal{.flaw = file->truncated ? Flaw::truncated : Flaw::corrupt, .detail = file->damage};
}

/// One process. A name is looked for in this order: API sets, manifests, loaded modules, KnownDLLs, and then folders.
class DllLoading {
public:
    DllLoading(FileStore& store, const FolderIndex& index, const Launch& launch, Process& process)
        : store_(store),
          index_(index),
          launch_(launch),
          files_(*launch.files),
          process_(process),
          system_(system_folder(launch)) {}

    void run() {
        process_.runtime = std::make_shared<const Runtime>(Runtime{.architecture = launch_.architecture});
        const std::string path = launch_.program.empty() ? "" : files_.absolute(launch_.program);
        const FilePointer program =
            path.empty() ? assumed_file("", launch_.architecture) : store_.open(files_, path).or_empty();
        if (std::optional<Refusal> refusal = path.empty() ? std::nullopt : unreadable_pe(program))
            return refuse_start(process_, std::move(*refusal), path);
        process_.objects[add_object(path, program, Via::path)].name = base_name(path);
        folders_ = search_order(launch_, "");
        for (const std::string& library : launch_.dll_search.preloaded) ask(library, main_program, Purpose::auxiliary);
        finish({}, main_program);
        for (const Open& open : launch_.opens) {
            folders_ = search_order(launch_, open.library);
            const RequestId request = ask(open.library, main_program, Purpose::open);
            finish({.request = request}, process_.requests[request].object);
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
        by_name_.try_emplace(lowercase(base_name(path)), id);
        return id;
    }

    /// The imports of Windows's own DLLs are not checked: many name API sets that only some editions have.
    const PeFile* checked_file(ObjectId id) const {
        const Object& object = process_[id];
        const bool is_of_windows =
            object.via == Via::system_folder && is_dll_of_windows(lowercase(base_name(object.path)));
        return is_of_windows ? nullptr : pe_of(*object.file);
    }

    void finish(Stage stage, MaybeObject top) {
        // A forwarder can add a DLL while an earlier one is being bound, so the list grows.
        for (; next_ < process_.objects.size(); ++next_) {
            const PeFile* file = checked_file(next_);
            if (file == nullptr) continue;
            for (const std::string& assembly : assemblies_of(process_[next_])) activate(assembly, next_);
            for (const std::string_view name : file->needed_names()) {
                const RequestId need = ask(name, next_, Purpose::needed);
                process_.objects[next_].needs.push_back(need);
            }
            bind(next_, *file);
            for (const std::string_view name : file->delayed_names()) ask(name, next_, Purpose::delayed);
        }
        for (const auto& [id, need] : std::exchange(late_needs_, {})) process_.objects[id].needs.push_back(need);
        if (top != no_object) stage.members = closure_of(process_, top.value());
        for (ObjectId id = 0; id < process_.objects.size(); ++id) stage.scope.push_back(id);
        process_.stages.push_back(std::move(stage));
    }

    RequestId ask(std::string_view name, ObjectId requester, Purpose purpose) {
        const auto id = static_cast<RequestId>(process_.requests.size());
        const Request& request =
            process_.requests.emplace_back(std::string(name), requester, purpose, process_.stages.size());
        if (purpose != Purpose::needed && has_slash(name))
            try_file(id, find_in_any_case(files_, request.name), Via::path);
        else
            search(id, lowercase(name) + (has_part(name, ".") ? "" : ".dll"));
        note_answer(process_, id);
        return id;
    }

    void search(RequestId id, const std::string& name) {
        Request& request = process_.requests[id];
        if (is_api_set(name) && has_api_set(name)) return assume(request, name);
        if (const auto listed = from_manifests_.find(name); listed != from_manifests_.end()) {
            if (listed->second.empty()) return assume(request, name);
            try_file(id, listed->second, Via::manifest);
            return;
        }
        if (const auto loaded = by_name_.find(name); loaded != by_name_.end()) {
            request.object = loaded->second;
            return;
        }
        if (is_known_dll(name)) {
            if (system_.empty() || !try_file(id, index_.find(files_, system_, name), Via::system_folder))
                assume(request, name);
            return;
        }
        const PeFile* importer = pe_of(*process_[request.requester].file);
        const bool is_confined =
            request.purpose == Purpose::needed && importer != nullptr && importer->searches_only_system();
        for (const auto& [folder, via] : folders_) {
            if (is_confined && via != Via::system_folder) continue;
            if (folder.empty() && is_dll_of_windows(name)) return assume(request, name);
            if (folder.empty()) continue;
            const std::string path = index_.find(files_, folder, name);
            if (path.empty())
                request.attempts.push_back(
                    {.path = join_path(folder, request.name), .via = via, .error = Errno::no_entry});
            else if (try_file(id, path, via))
                return;
        }
        // These are installed into System32, so only that folder could show whether they are missing.
        if (system_.empty() && (!redistributable_of(name).empty() || !driver_of_dll(name).empty()))
            assume(request, name);
    }

    /// The table's keys are in UTF-16, and their last number is ignored.
    bool has_api_set(std::string_view name) const {
        const FilePointer schema =
            system_.empty() ? nullptr
                            : store_.open(files_, index_.find(files_, system_, "apisetschema.dll")).or_empty();
        std::string key;
        for (const char c : name.substr(0, name.rfind('-') + 1)) key.append({c, '\0'});
        return !schema || name.starts_with("api-ms-win-crt-") ||
               find_bytes(schema->bytes(), key) != std::string_view::npos;
    }

    void assume(Request& request, const std::string& name) {
        const auto [known, is_new] = assumed_.try_emplace(name);
        if (is_new)
            known->second =
                add_object(request.name, assumed_file(request.name, launch_.architecture), Via::shared_cache);
        request.object = known->second;
    }

    /// Returns whether the search ends here. Only a DLL for the other word size is skipped.
    bool try_file(RequestId id, const std::string& path, Via via) {
        if (path.empty()) return false;
        Request& request = process_.requests[id];
        const FilePointer file = store_.open(files_, path).or_empty();
        std::optional<Refusal> refusal = unreadable_pe(file);
        Attempt& attempt = request.attempts.emplace_back(Attempt{.path = path, .via = via, .outcome = Outcome::taken});
        if (!refusal && pe_of(*file)->has_native_code() && file->binary_for(launch_.architecture) == nullptr) {
            attempt.outcome = Outcome::wrong_architecture;
            if (file->any_binary()->architecture().wide != launch_.architecture.wide && via != Via::path) return false;
            refusal = {Flaw::wrong_architecture};
        }
        if (refusal) {
            attempt.outcome = Outcome::refused;
            process_.refusals.push_back(
                {.flaw = refusal->flaw, .detail = refusal->detail, .path = path, .request = id});
        } else if (request.purpose != Purpose::delayed) {
            const auto [known, is_new] = by_file_.try_emplace(file->status.id);
            if (is_new) known->second = add_object(path, file, via);
            request.object = known->second;
        }
        return true;
    }

    /// Makes an assembly's files win over the search. A missing assembly is fatal.
    void activate(const std::string& assembly, ObjectId user) {
        const std::string name = lowercase(assembly);
        if (assembly == common_controls) from_manifests_["comctl32.dll"] = "";
        if (name.starts_with("microsoft.windows.") || !assemblies_.insert(name).second) return;
        const std::string shared = system_.empty() ? "" : index_.find(files_, directory_of(system_), "WinSxS");
        const std::string pattern = (launch_.architecture.wide ? "*64_" : "x86_") + name + "_*";
        for (const DirectoryEntry& entry :
             shared.empty() ? std::vector<DirectoryEntry>() : files_.list(shared).or_empty()) {
            if (!matches(lowercase(entry.name), pattern)) continue;
            for (const DirectoryEntry& file : files_.list(join_path(shared, entry.name)).or_empty())
                from_manifests_[lowercase(file.name)] = join_path(join_path(shared, entry.name), file.name);
            return;
        }
        const std::string& folder = process_[user].origin;
        for (const std::string& place : {folder, join_path(folder, assembly)}) {
            if (!find_in_any_case(files_, join_path(place, assembly + ".dll")).empty()) return;
            const std::string manifest = find_in_any_case(files_, join_path(place, assembly + ".manifest"));
            if (manifest.empty()) continue;
            for (const XmlElement& element : read_xml(files_.read_text(manifest)))
                if (const std::string path = index_.find(files_, directory_of(manifest), element.attribute("name"));
                    element.name == "file" && !path.empty())
                    from_manifests_.try_emplace(lowercase(base_name(path)), path);
            return;
        }
        Request& request = process_.requests.emplace_back(assembly, user, Purpose::needed, process_.stages.size());
        request.attempts.push_back(
            {.path = join_path(folder, assembly + ".manifest"), .via = Via::manifest, .error = Errno::no_entry});
        if (system_.empty() && !redistributable_of(name).empty()) assume(request, name);
        note_answer(process_, static_cast<RequestId>(process_.requests.size() - 1));
    }

    void bind(ObjectId id, const PeFile& file) {
        const std::vector<RequestId> needs = process_[id].needs;
        std::vector<Binding> bindings;
        bindings.reserve(file.references().size());
        for (const Reference& reference : file.references())
            bindings.push_back(
                {provider_of(process_.requests[needs[reference.version]].object, reference.name.text())});
        process_.objects[id].bindings = Bindings(std::move(bindings));
    }

    /// Follows forwarders, and loads their DLLs. If one of those is missing, that is the error, and not the symbol.
    MaybeObject provider_of(MaybeObject library, std::string_view symbol) {
        constexpr int longest_chain = 16;
        for (int step = 0; step < longest_chain && library != no_object; ++step) {
            const ObjectId id = library.value();
            if (needs_newer_controls(id, symbol)) break;
            const PeFile* file = pe_of(*process_[id].file);
            const std::optional<PeFile::Export> found = file == nullptr ? PeFile::Export() : file->find_export(symbol);
            if (!found) break;
            if (!has_part(found->forwarder, ".") || checked_file(id) == nullptr) return library;
            const std::string_view dll = found->forwarder.substr(0, found->forwarder.rfind('.'));
            const auto [known, is_new] = forwards_.try_emplace({id, lowercase(dll)});
            if (is_new) known->second = ask(std::string(dll) + (has_part(dll, ".") ? "" : ".dll"), id, Purpose::needed);
            if (is_new) late_needs_.emplace_back(id, known->second);
            library = process_.requests[known->second].object;
            if (library == no_object) return id;
            symbol = found->forwarder.substr(dll.size() + 1);
        }
        return no_object;
    }

    /// Without a program, its manifest is unknown.
    bool needs_newer_controls(ObjectId library, std::string_view symbol) const {
        return !launch_.program.empty() && matches_any(symbol, "TaskDialog TaskDialogIndirect #344 #345 #380 #381") &&
               lowercase(base_name(process_[library].path)) == "comctl32.dll" &&
               !from_manifests_.contains("comctl32.dll");
    }

    FileStore& store_;
    const FolderIndex& index_;
    const Launch& launch_;
    const FileTree& files_;
    Process& process_;
    std::string system_;
    std::vector<DllFolder> folders_;
    ObjectId next_ = 0;  ///< The first object whose imports are not loaded yet.
    std::map<std::string, ObjectId> by_name_;
    std::map<std::string, ObjectId> assumed_;
    std::map<FileId, ObjectId> by_file_;
    std::set<std::string> assemblies_;
    std::map<std::string, std::string> from_manifests_;  ///< Paths by name. An empty one is in WinSxS, and assumed.
    std::map<std::pair<ObjectId, std::string>, RequestId> forwards_;
    std::vector<std::pair<ObjectId, RequestId>> late_needs_;  ///< They go after an object's own imports.
};

}  // namespace

std::vector<std::string> assemblies_of(const Object& object) {
    const std::string_view manifest = pe_of(*object.file) == nullptr ? "" : pe_of(*object.file)->manifest();
    std::vector<std::string> names;
    for (const XmlElement& element : manifest.empty() ? std::vector<XmlElement>() : read_xml(manifest))
        if (element.name == "assemblyIdentity" && element.parent == "dependentAssembly" &&
            !element.attribute("name").empty())
            names.push_back(element.attribute("name"));
    return names;
}

void WindowsLoader::load(const Launch& launch, const LoadOptions& /*options*/, Process& process) {
    DllLoading(store_, folders_, launch, process).run();
}

}  // namespace libdoctor
