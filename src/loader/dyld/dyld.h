#pragma once

#include <map>

#include "format/macho/macho_file.h"
#include "loader/dyld/system_libraries.h"
#include "loader/launch.h"
#include "loader/platform_loader.h"
#include "loader/process.h"

namespace libdoctor {

/// macOS's loader. dyld.cpp has the course of events, search.cpp finds the files, and binding.cpp binds them.
class Dyld {
public:
    Dyld(const Launch& launch, FileStore& store, SystemLibraries& system, Process& process)
        : launch_(launch), files_(*launch.files), store_(store), system_(system), process_(process) {}

    void run();

private:
    const MachoFile& image(ObjectId id) const { return static_cast<const MachoFile&>(*process_[id].binary); }

    bool start_program();
    ObjectId add_object(const std::string& path, const FilePointer& file, const MachoFile& slice, Via via);
    RequestId ask(std::string_view name, ObjectId requester, Purpose purpose);
    void ask_for_needs(ObjectId id);
    std::vector<ObjectId> load_depth_first(std::vector<ObjectId> members);
    void finish(Stage stage);

    // Each of these returns true once the library is found.
    bool search(Request& request);
    bool try_places(Request& request);
    bool try_variable(Request& request, std::string_view variable, Via via, std::string_view tail);
    bool try_name(Request& request, const std::string& name);
    bool try_rpaths(Request& request, std::string_view rest);
    bool try_path(Request& request, Attempt attempt);
    bool try_file(Request& request, Attempt attempt);
    std::optional<Refusal> refusal_of(const OpenedFile& file, const Request& request, const Attempt& attempt) const;
    void find_versioned_overrides();
    std::optional<std::string> expand(std::string_view path, ObjectId owner) const;
    std::string list_in(std::string_view variable) const;

    void bind(ObjectId id, const std::vector<ObjectId>& scope);
    Binding find_through(MaybeObject library, std::string_view name, bool is_shallow = false) const;
    Binding find_flat(std::string_view name, ObjectId user, const std::vector<ObjectId>& scope) const;
    Binding coalesce(std::string_view name, ObjectId user, const std::vector<ObjectId>& scope) const;

    const Launch& launch_;
    const FileTree& files_;
    FileStore& store_;
    SystemLibraries& system_;
    Process& process_;
    uint32_t platform_ = macos_platform;
    bool ignores_own_location_ = false;  ///< A setuid or __RESTRICT program may not use @executable_path.
    std::map<std::string, ObjectId, std::less<>> by_name_;
    std::map<FileId, ObjectId> by_file_;
    std::map<std::string, std::string, std::less<>> overrides_;  ///< By install name, from DYLD_VERSIONED_*.
    std::vector<ObjectId> inserted_;
    std::map<ObjectId, MaybeObject>
        reached_from_;                      ///< Whose rpaths an object inherits. Set once its needs are asked for.
    std::vector<ObjectId> hidden_;          ///< Opened with RTLD_LOCAL.
    std::optional<Refusal> first_refusal_;  ///< Of the search under way.
};

class MacosLoader final : public PlatformLoader {
public:
    explicit MacosLoader(FileStore& store) : store_(store) {}

    void load(const Launch& launch, const LoadOptions& /*options*/, Process& process) override {
        Dyld(launch, store_, system_, process).run();
    }

private:
    FileStore& store_;
    SystemLibraries system_;
};

}  // namespace libdoctor
