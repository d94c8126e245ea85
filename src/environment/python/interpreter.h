#pragma once

#include <set>
#include <string>

#include "format/binary.h"

namespace libdoctor {

/// What was compiled into one Python.
struct PythonBuild {
    std::string suffix;  ///< Of its extension modules, such as ".cpython-313t-x86_64-linux-gnu.so". Empty if unknown.
    std::set<std::string, std::less<>> builtins;  ///< Empty if unknown.
};

/// The program or library that has the interpreter's own code.
inline bool is_python_core(const Binary& binary) { return binary.has_export(std::string_view("Py_Initialize")); }

std::string extension_suffix_of(const Binary& core);
PythonBuild read_python_build(const Binary& core);

/// Whether the module at `path` has the function that importing it calls.
bool has_python_entry_point(std::string_view path, const Binary& module);

}  // namespace libdoctor
