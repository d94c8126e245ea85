#pragma once

#include <optional>
#include <string>
#include <vector>

#include "system/file_tree.h"
#include "system/machine.h"

namespace libdoctor {

// What only one system can tell. On the others, system/absent/ gives the empty answer.

// Linux

void add_linux_details(Machine& machine);
MountFlags mount_flags_of(const std::string& path);
bool has_file_capabilities(const std::string& path);
/// Extended attributes hold capabilities, access lists and SELinux labels. Returns false if capabilities were lost.
bool copy_attributes(const std::string& model, int file);

// macOS

/// Whether the system has this library, which has no file. Nothing on other systems.
std::optional<bool> is_in_shared_cache(const std::string& path);
bool is_quarantined(const std::string& path);
/// Whether this process runs under Rosetta.
bool is_translated();

// Windows

/// Such as /C:/Windows.
std::string windows_folder();
/// The registry's KnownDLLs, in lower case.
std::vector<std::string> known_dlls();
/// The newest Python that the `py` launcher knows from the registry.
std::string registered_python();

}  // namespace libdoctor
