#pragma once

#include <optional>

#include "diagnose/core/draft.h"

// Files that cannot be loaded, whoever asks for them.
namespace libdoctor {

Draft wrong_architecture_file(const Context& context, const std::string& path);

/// What the file at `path` was built for, in words.
std::string architecture_at(const Context& context, const std::string& path);

/// A file was found and turned down.
Draft refused_file(const Context& context, const Refusal& refusal);

/// The kernel found no loader for the program.
Draft missing_interpreter(const Context& context);

/// A file built against one libc is being loaded by the other's loader.
Draft other_libc(const Context& context, ObjectId id);
bool is_for_other_libc(const Context& context, ObjectId id);

Draft duplicate_rpath(const Context& context, const std::string& path, std::string_view entry);

/// For a program in a folder of programs that has lost its execute bit, as after unzipping.
std::optional<Draft> unmarked_program(const Context& context, bool is_in_tree);

Finding not_executable(const std::string& path);

/// NixOS has a program at the usual loader's path that only prints an error.
std::optional<Draft> stub_interpreter(const Context& context);

}  // namespace libdoctor
