#pragma once

#include <memory_resource>
#include <unordered_map>

#include "format/elf/elf_file.h"
#include "format/file_store.h"
#include "loader/launch.h"
#include "loader/process.h"

namespace libdoctor {

/// The course that glibc's and musl's loaders share: the program, its preloads, their needs breadth first, then
/// symbols; and the same again for each dlopen. Where to look and how to bind is each loader's own affair.
class ElfLoader {
public:
    ElfLoader(const Launch& launch, FileStore& store, Process& process)
        : launch_(launch), files_(*launch.files), runtime_(*process.runtime), store_(store), process_(process) {}
    ElfLoader(const ElfLoader&) = delete;
    ElfLoader& operator=(const ElfLoader&) = delete;
    virtual ~ElfLoader() = default;

    void run(const LoadOptions& options);

protected:
    static constexpr ObjectId interpreter = 1;

    virtual std::vector<std::string> preloads() const = 0;
    virtual std::vector<std::string> stand_in_needs() const = 0;
    virtual bool knows_filters() const = 0;
    /// Makes the program and the interpreter known by whatever names this loader knows them.
    virtual void name_first_objects() = 0;
    virtual void find(Request& request) = 0;
    /// Checks and binds the objects that are new in this stage.
    virtual void link(const Stage& stage, const std::vector<ObjectId>& fresh) = 0;

    /// Ends a search with this file, which may be loaded already under another name.
    void accept(Request& request, Attempt attempt, const FilePointer& file);
    /// Ends a search at a file that cannot be loaded.
    void refuse(Request& request, Attempt attempt, Refusal refusal);
    void refuse_loaded(ObjectId id, Refusal refusal);

    /// Reading them is a good part of the work, so it is the last test of a file.
    std::optional<Refusal> or_bad_relocations(std::optional<Refusal> refusal, const FilePointer& file) const;

    MaybeObject loaded_as(std::string_view name) const;
    MaybeObject loaded_from(const FileId& id) const;
    /// The name must stay where it is.
    void add_name(std::string_view name, ObjectId id);
    std::string_view variable(std::string_view name) const;
    bool is_starting() const { return process_.stages.empty(); }

    const Launch& launch_;
    const FileTree& files_;
    const Runtime& runtime_;
    FileStore& store_;
    Process& process_;
    /// For tables that go with the loader. A sweep fills thousands of them.
    std::pmr::monotonic_buffer_resource arena_{size_t{1} << 14U};

private:
    RequestId ask(std::string_view name, ObjectId requester, Purpose purpose);
    void ask_for_needs(ObjectId id);
    std::vector<ObjectId> breadth_first(const std::vector<ObjectId>& first);
    void finish(Stage stage, const Open& how);

    std::pmr::unordered_map<std::string_view, ObjectId> by_name_{128, &arena_};
    std::pmr::unordered_map<FileId, ObjectId, FileId::Hash> by_file_{64, &arena_};
    std::vector<bool> asked_;  ///< By object: whether its needs were asked for.
    std::vector<bool> linked_;
    std::vector<bool> is_filtee_;  ///< By request.
    std::vector<ObjectId> global_scope_;
    const LoadOptions* options_ = nullptr;
};

}  // namespace libdoctor
