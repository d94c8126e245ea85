#pragma once

#include "judge/session.h"
#include "libdoctor/check.h"

namespace libdoctor {

/// An archive, an AppImage or a saved image.
bool names_an_archive(const std::string& word);
bool names_an_appimage(const std::string& word);

/// An archive, or a folder that lies outside the root.
bool is_not_installed(const std::string& word, const Sysroot& sysroot);

/// Judges what archives and DESTDIRs hold, as if they were installed together. They may hold nothing to judge.
void sweep_packages(const std::vector<std::string>& words, const Session& session, const Listener& listener);

}  // namespace libdoctor
