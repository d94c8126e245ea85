#pragma once

#include "knowledge/hosts.h"
#include "loader/loader.h"

namespace libdoctor {

/// A process in which a library is the last to be opened.
struct Placement {
    Launch launch;
    Process process;
    const HostKind* kind = nullptr;         ///< Set where it is known to be a plugin of such a host.
    std::string host;                       ///< The program or library that it was put into on other evidence.
    std::vector<std::string> opened_first;  ///< The plugins and imported libraries that were taken to come before it.
};

/// What is unmet in all that a process opens. The program's own faults are not among it.
struct Unresolved {
    explicit Unresolved(const Process& process);

    std::vector<std::string> libraries;
    std::vector<SymbolName> symbols;  ///< An even sample.
    size_t count = 0;                 ///< Of both, in all.

    bool has_library(std::string_view name) const;
    /// How many of the sample it exports.
    size_t supplied_by(const Binary& binary) const;
};

}  // namespace libdoctor
