#pragma once

#include "knowledge/hosts.h"
#include "loader/process.h"

namespace libdoctor {

/// The kind of host that a library is a plugin of: it exports that host's entry point, or lacks nothing but that host's
/// API. Null without such evidence.
const HostKind* recognise_plugin(const Process& process, ObjectId library);

}  // namespace libdoctor
