#pragma once

#include <map>
#include <mutex>

#include "format/file_store.h"
#include "loader/launch.h"
#include "loader/platform_loader.h"
#include "loader/process.h"
#include "system/machine.h"

namespace libdoctor {

/// Loads processes on paper. It keeps the files that it has read, and is safe from several threads.
class Loader {
public:
    explicit Loader(Machine machine);

    Process load(const Launch& launch, const LoadOptions& options = {});

    /// Reads on several threads what `load` would then read on one.
    void read_ahead(const Launch& launch);

    /// From now on it takes each library that another needs for one that it will meet again. No result changes.
    void expect_many_processes();

    FileStore& store() { return store_; }
    const Machine& machine() const { return machine_; }

private:
    Machine machine_;
    FileStore store_;
    std::map<PlatformId, std::unique_ptr<PlatformLoader>> loaders_;
};

/// The last library that a launch opens, or else its program. None if that could not be loaded.
MaybeObject target_of(const Launch& launch, const Process& process);

}  // namespace libdoctor
