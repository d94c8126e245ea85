#pragma once

#include "format/file_store.h"
#include "loader/launch.h"
#include "loader/process.h"

namespace libdoctor {

/// The rules by which one platform starts a program and loads its libraries. Safe from several threads.
class PlatformLoader {
public:
    PlatformLoader() = default;
    PlatformLoader(const PlatformLoader&) = delete;
    PlatformLoader& operator=(const PlatformLoader&) = delete;
    virtual ~PlatformLoader() = default;

    virtual void load(const Launch& launch, const LoadOptions& options, Process& process) = 0;

    // These only save time. See Loader.
    virtual void read_ahead(const Launch& /*launch*/) {}
    virtual void expect_many_processes() {}
};

}  // namespace libdoctor
