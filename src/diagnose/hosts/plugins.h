#pragma once

#include <optional>

#include "knowledge/hosts.h"
#include "loader/loader.h"

namespace libdoctor {

/// The kind of host that a library is a plugin of: it exports that host's entry point, or what it lacks is mostly what
/// that host supplies. Null without such evidence.
const HostKind* recognise_plugin(const Process& process, ObjectId library);

/// A process in which a library is the last to be opened.
struct Placement {
    Launch launch;
    Process process;
};

/// Opens a plugin in the host of its kind, with that host's flags. Of several it takes the first in which the plugin
/// loads, and failing that the likeliest. If it lies in a prefix that has the host, then that is the only one.
std::optional<Placement> in_known_host(Loader& loader, const Launch& alone, const Object& plugin, const HostKind& kind);

/// What stands for the host of a library in a family that is split by design. Null for any other library.
const HostKind* split_family_of(const FileTree& files, const std::string& path);

}  // namespace libdoctor
