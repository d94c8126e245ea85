#pragma once

#include "judge/session.h"
#include "libdoctor/check.h"

namespace libdoctor {

/// The host, or else the Python that the environment leads to. Empty if there is none. A script that merely stands for
/// a Python, as pyenv's do, is passed over.
std::string active_python(const Settings& settings, const Sysroot& sysroot);

/// Whether a bare word names no file, library or program, but a package of the active Python.
bool names_python_package(Session& session, const std::string& word);

/// Judges what `import NAME` would load. Extension modules come first, and of those the ones that fail. Throws Error if
/// there is no Python.
void check_import(Session& session, const std::string& name, const Listener& listener);

}  // namespace libdoctor
