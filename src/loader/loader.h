#pragma once

#include <map>
#include <mutex>

#include "format/file_store.h"
#include "loader/launch.h"
#include "loader/process.h"
#include "system/machine.h"

namespace libdoctor {

struct GlibcMemo;
class SystemLibraries;

/// Loads processes on paper. It keeps the files that it has read, and is safe from several threads.
class Loader {
public:
    explicit Loader(Machine machine);
    Loader(const Loader&) = delete;
    Loader& operator=(const Loader&) = delete;
    ~Loader();

    Process load(const Launch& launch, const LoadOptions& options = {});

    /// Reads on the launch's threads what `load` would then read on one.
    void read_ahead(const Launch& launch);

    /// From now on it takes each library that another needs for one that it will meet again. No result changes.
    void expect_many_processes();

    FileStore& store() { return store_; }
    const Machine& machine() const { return machine_; }

private:
    std::shared_ptr<const Runtime> runtime_at(const FileTree& files, const std::string& interpreter, FilePointer file);
    void load_on_linux(const Launch& launch, const LoadOptions& options, Process& process);
    void start_program(const Launch& launch, Process& process);
    void start_stand_in(const Launch& launch, Process& process);
    void start_interpreter(const Launch& launch, const std::string& interpreter, const Architecture& architecture,
                           Process& process);

    Machine machine_;
    FileStore store_;
    std::unique_ptr<GlibcMemo> glibc_memo_;
    std::unique_ptr<SystemLibraries> system_libraries_;
    std::mutex mutex_;
    std::map<std::pair<std::string, FileId>, std::shared_ptr<const Runtime>> runtimes_;
};

/// The last library that a launch opens, or else its program. None if that could not be loaded.
MaybeObject target_of(const Launch& launch, const Process& process);

}  // namespace libdoctor
