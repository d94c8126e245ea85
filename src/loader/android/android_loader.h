#pragma once

#include "format/file_store.h"
#include "loader/platform_loader.h"

namespace libdoctor {

/// bionic's rules for an app's library: its own folder first, and then the public libraries, which are assumed.
class AndroidLoader final : public PlatformLoader {
public:
    explicit AndroidLoader(FileStore& store) : store_(store) {}

    void load(const Launch& launch, const LoadOptions& options, Process& process) override;

private:
    FileStore& store_;
};

}  // namespace libdoctor
