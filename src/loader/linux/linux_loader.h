#pragma once

#include <map>
#include <mutex>

#include "loader/glibc/glibc_memo.h"
#include "loader/platform_loader.h"

namespace libdoctor {

/// Starts a program as the kernel does, and hands it to glibc's loader or musl's.
class LinuxLoader final : public PlatformLoader {
public:
    LinuxLoader(const Machine& machine, FileStore& store) : machine_(machine), store_(store) {}

    void load(const Launch& launch, const LoadOptions& options, Process& process) override;
    void read_ahead(const Launch& launch) override;
    void expect_many_processes() override { glibc_memo_.offers.expect_many_processes(); }

private:
    std::shared_ptr<const Runtime> runtime_at(const FileTree& files, const std::string& interpreter, FilePointer file);
    void start_program(const Launch& launch, Process& process);
    void start_stand_in(const Launch& launch, Process& process);
    void start_interpreter(const Launch& launch, const std::string& interpreter, const Architecture& architecture,
                           Process& process);

    const Machine& machine_;
    FileStore& store_;
    GlibcMemo glibc_memo_;
    std::mutex mutex_;
    std::map<std::pair<std::string, FileId>, std::shared_ptr<const Runtime>> runtimes_;
};

}  // namespace libdoctor
