#pragma once

#include <string_view>

namespace libdoctor {

// All of these take a name in lower case.

/// Whether it comes with Windows, as far as the table knows.
bool is_dll_of_windows(std::string_view name);

/// Whether Windows always uses its own copy, wherever another one is.
bool is_known_dll(std::string_view name);

/// Such a name is a key in a table of Windows, and not a file.
inline bool is_api_set(std::string_view name) { return name.starts_with("api-ms-") || name.starts_with("ext-ms-"); }

/// The release of Visual C++ whose Redistributable installs this DLL or assembly, such as "2015+". Empty for others.
std::string_view redistributable_of(std::string_view name);

/// The device driver that puts this DLL into System32. Empty for others.
std::string_view driver_of_dll(std::string_view name);

}  // namespace libdoctor
