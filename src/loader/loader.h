#pragma once

#include <map>
#include <mutex>

#include "loader/glibc_offers.h"
#include "loader/launch.h"
#include "loader/process.h"
#include "loader/system_libraries.h"
#include "system/machine.h"

namespace libdoctor {

/// Loads processes on paper. It keeps the files that it has read, and is safe from several threads.
class Loader {
public:
    explicit Loader(Machine machine) : machine_(std::move(machine)) {}

    Process load(const Launch& launch, const LoadOptions& options = {});

    FileStore& store() { return store_; }
    const Machine& machine() const { return machine_; }

private:
    std::shared_ptr<const Runtime> runtime_at(const FileTree& files, const std::string& interpreter, FilePointer file);
    void start_program(const Launch& launch, Process& process);
    void start_stand_in(const Launch& launch, Process& process);
    void start_interpreter(const Launch& launch, const std::string& interpreter, const Architecture& architecture,
                           Process& process);

    Machine machine_;
    FileStore store_;
    OfferMemo offers_;
    SystemLibraries system_libraries_;
    std::mutex mutex_;
    std::map<std::pair<std::string, FileId>, std::shared_ptr<const Runtime>> runtimes_;
};

}  // namespace libdoctor
