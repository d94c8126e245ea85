#pragma once

#include "format/file_store.h"
#include "loader/platform_loader.h"
#include "loader/windows/folders.h"

namespace libdoctor {

/// The assembly that makes comctl32.dll version 6. Without it, some functions are missing.
constexpr std::string_view common_controls = "Microsoft.Windows.Common-Controls";

/// The names of the assemblies that a file's manifest depends on.
std::vector<std::string> assemblies_of(const Object& object);

class WindowsLoader final : public PlatformLoader {
public:
    explicit WindowsLoader(FileStore& store) : store_(store) {}

    void load(const Launch& launch, const LoadOptions& options, Process& process) override;

private:
    FileStore& store_;
    FolderIndex folders_;
};

}  // namespace libdoctor
