#pragma once

#include <string>
#include <string_view>

// Paths as text. Nothing here looks at a disk.
namespace libdoctor {

inline bool is_absolute(std::string_view path) { return path.starts_with('/'); }
inline bool has_slash(std::string_view name) { return name.find('/') != std::string_view::npos; }

std::string_view base_name(std::string_view path);

/// The path without its last component: "." for a bare name, "/" at the top.
std::string directory_of(std::string_view path);

/// `name` under `directory`, unless it is absolute already.
std::string join_path(std::string_view directory, std::string_view name);

/// Folds "." and "..". Where a symlink comes before "..", the result names another file.
std::string normalize(std::string_view path);

/// Whether `path` is `directory` or lies below it. Both must be normalized.
bool is_within(std::string_view path, std::string_view directory);

/// The way from one absolute, normalized directory to another. Empty if they are the same.
std::string relative_path(std::string_view from, std::string_view to);

/// Whether auditwheel renamed it with a hash, to bundle it: libgomp-a34b3233.so.1.
bool is_bundled_name(std::string_view name);

/// A library's name without versions or suffix: "libssl" for libssl.so.3, "libfoo" for libfoo-1.2.so.
std::string_view library_stem(std::string_view name);

/// What the names that a program tries for one library have in common: "ssl" for libssl.so.3, liblibssl and SSL.dll.
std::string library_family(std::string_view name);

/// Whether a file is named as shared libraries are.
bool is_library_name(std::string_view name);

/// Ends in .dll or .pyd, in any letter case.
bool is_dll_name(std::string_view name);

/// Whether it starts with a drive, as "C:\dir" does, or with a server's name.
bool is_windows_path(std::string_view path);

/// The spelling that all paths have inside libdoctor: "C:\dir" is "/C:/dir", and "\\server\share" is
/// "/UNC:/server/share". Other paths only get forward slashes.
std::string from_windows_path(std::string_view path);

/// Whether it is such a path with a drive or a server.
bool is_on_drive(std::string_view path);

/// The reverse of from_windows_path.
std::string to_windows_path(std::string_view path);

}  // namespace libdoctor
