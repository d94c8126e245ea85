#pragma once

#include "diagnose/core/draft.h"

// What no fix may do, however well it would work. Every fix for a file on this system passes through here.
namespace libdoctor {

/// Whether a file is no fix however well it fits: it is another environment's, or was set aside as a backup.
bool is_off_limits(const Context& context, const std::string& path);

/// Never removes or replaces libc, libstdc++ or a file of the system's packages. Never borrows from another
/// environment, links one soname to another, or switches a backup on.
bool is_harmless(const Context& context, const Proposal& proposal);

/// Writes out a fix that changes the environment to `after`. It never exports an environment's lib for a whole shell,
/// and never calls a variable checked that is set again on the way to the program.
void spell_out_environment(const Context& context, const Proposal& proposal, const Environment& after, Fix& fix);

}  // namespace libdoctor
