#pragma once

#include <optional>

#include "loader/process.h"
#include "system/machine.h"

// What Linux does before any loader runs, and what it refuses a loader afterwards.
namespace libdoctor {

/// Why exec would fail on this file, or the program die before its first instruction.
std::optional<Refusal> kernel_refusal(const OpenedFile& file, MountFlags mount);

/// Why an ELF file cannot be mapped, whichever loader tries.
std::optional<Refusal> mapping_refusal(const OpenedFile& file, MountFlags mount);

/// Why no loader can link it, once it is mapped.
std::optional<Refusal> relocation_refusal(const ElfFile& file);

/// Whether starting the program raises this user's rights, which puts the loader in secure mode.
bool gains_privilege(const FileTree& files, const std::string& path, const FileStatus& status, const Machine& machine);

}  // namespace libdoctor
