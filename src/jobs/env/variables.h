#pragma once

#include "judge/session.h"
namespace libdoctor {

/// Lists the environment variables that the report's objects know, and warns of set ones that look like typos.
void add_variables(TargetReport& report, const FileTree& files, FileStore& store, const Environment& environment);

/// Judges a target, and adds its variables.
TargetReport examine_variables(const std::string& word, Session& session);

}  // namespace libdoctor
