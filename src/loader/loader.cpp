#include "loader/loader.h"

#include "loader/android/android_loader.h"
#include "loader/dyld/dyld.h"
#include "loader/linux/linux_loader.h"
#include "loader/windows/windows_loader.h"
#include "support/task_group.h"

namespace libdoctor {

Loader::Loader(Machine machine) : machine_(std::move(machine)) {
    loaders_[PlatformId::linux] = std::make_unique<LinuxLoader>(machine_, store_);
    loaders_[PlatformId::macos] = std::make_unique<MacosLoader>(store_);
    loaders_[PlatformId::windows] = std::make_unique<WindowsLoader>(store_);
    loaders_[PlatformId::android] = std::make_unique<AndroidLoader>(store_);
}

Process Loader::load(const Launch& launch, const LoadOptions& options) {
    Process process;
    loaders_.at(launch.platform_id)->load(launch, options, process);
    return process;
}

void Loader::read_ahead(const Launch& launch) {
    if (ThreadPool::current_size() > 1) loaders_.at(launch.platform_id)->read_ahead(launch);
}

void Loader::expect_many_processes() {
    for (const auto& [platform, loader] : loaders_) loader->expect_many_processes();
}

MaybeObject target_of(const Launch& launch, const Process& process) {
    if (launch.opens.empty()) return process.objects.empty() ? no_object : main_program;
    return process.stages.empty() ? no_object : process.last_open().object;
}

}  // namespace libdoctor
