#pragma once

#include <optional>
#include <span>
#include <string>

#include "format/text/shell_words.h"
#include "system/file_tree.h"

namespace libdoctor {

// What the commands with which scripts find their way would answer. `directory` is the shell's working directory.

using ShellWords = std::span<const ShellValue>;

/// Whether a command succeeds. Nothing where that is not known.
using ShellStatus = std::optional<bool>;

/// The arguments of test, [ or [[, without the closing bracket.
ShellStatus evaluate_test(ShellWords words, const FileTree& files, const ShellValue& directory);

/// Of echo, pwd, dirname, basename, readlink and realpath.
ShellValue output_of_command(ShellWords words, const FileTree& files, const ShellValue& directory);

/// The path from the top of the tree.
ShellValue path_from(const ShellValue& directory, const ShellValue& path);

}  // namespace libdoctor
